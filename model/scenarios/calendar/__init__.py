"""Policy calendars without bounds, and the edits that change them."""
