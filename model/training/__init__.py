"""Fitting a method to a panel, and the card that describes the result."""
