"""Speed, through each interface that users call."""
