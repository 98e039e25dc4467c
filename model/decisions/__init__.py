"""The two questions after "what if": which policy did it, and what should we do."""
