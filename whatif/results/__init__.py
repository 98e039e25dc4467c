"""Replies, as dictionaries that also know how to show themselves."""
