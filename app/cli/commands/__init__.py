"""A module for each command. Each has an `app`, and is imported only when it is called."""
