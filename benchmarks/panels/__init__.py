"""Made-up laws in real yearly panels, beside the field's estimators."""
