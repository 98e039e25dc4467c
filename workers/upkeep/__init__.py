"""Removing what is old or unwanted."""
