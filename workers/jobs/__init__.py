"""Accepting, holding and ending jobs."""
