"""Bayesian regression on named blocks of coefficients."""
