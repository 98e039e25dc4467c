"""The dashboard: static files that call the public API."""
