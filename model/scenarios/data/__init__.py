"""The dataset as a question sees it: on a model's axes, and as known on one day."""
