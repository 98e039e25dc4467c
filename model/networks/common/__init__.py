"""Windows, batches, layers and the training loop that all networks share."""
