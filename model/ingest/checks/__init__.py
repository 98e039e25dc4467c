"""What is wrong with a dataset, and what a user should know about it."""
