"""Panels of regions over time, and the files that they are read from."""
