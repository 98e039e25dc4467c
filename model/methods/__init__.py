"""The methods, each a `Forecaster`."""
