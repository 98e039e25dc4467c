"""Calls to the service, made without importing it."""
