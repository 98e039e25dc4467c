"""Public datasets, built from their sources."""
