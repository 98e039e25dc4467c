"""Where a command does its work: on a server, or on the local home."""
