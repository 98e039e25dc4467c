"""Replies of the API as text for a person."""
