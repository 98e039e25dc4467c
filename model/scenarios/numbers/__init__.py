"""From paired draws to the numbers of an answer."""
