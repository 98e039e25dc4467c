"""Datasets, models, keys and computed numbers, in the catalog and in files."""
