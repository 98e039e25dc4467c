"""The stated limits on one question."""

MAX_EDITS = 500
MAX_SHIFT_DAYS = 3660
MAX_DAYS_AHEAD = 731
"""How far past `as_of` a window may reach."""

MAX_CELLS = 1_500_000
"""Regions x reported steps x outcomes. The 128 draws of so many cells take 768 MB."""

MAX_BATCH = 100_000
MAX_ATTRIBUTED_POLICIES = 64
MAX_CANDIDATES = 12
