"""What an edit changes: terms, dynamics and inference."""
