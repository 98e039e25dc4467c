"""A question and its answer in plain words."""
