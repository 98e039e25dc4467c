"""From the bytes of users' files to typed rows, each with its row number for messages."""
