"""Questions put to a trained model, and their answers."""
