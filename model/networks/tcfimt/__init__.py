"""TCFimt: recurrent networks with a head for each treatment."""
