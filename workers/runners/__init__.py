"""The entry points of worker processes."""
