"""How far the data can speak for what a scenario asks."""
