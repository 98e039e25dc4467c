"""The search for plans: what they may do, what each move is worth, and which to make."""
