"""The equations, written once for fitting, for scenarios and for forecasts."""
