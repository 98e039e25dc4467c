"""What happens with no edit: the record up to `as_of`, and a forecast after it."""
