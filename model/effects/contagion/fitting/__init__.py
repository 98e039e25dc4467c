"""From a record to posterior draws of the mechanism."""
