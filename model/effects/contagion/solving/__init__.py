"""From edits to scenarios."""
