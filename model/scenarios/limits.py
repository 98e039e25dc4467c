"""The stated limits on one question."""

MAX_EDITS = 500
MAX_SHIFT_DAYS = 36_600
"""A century, which is longer than any yearly panel."""

MAX_DAYS_AHEAD = 731
"""How far past `as_of` a window may reach, or two default windows if those are longer."""

MAX_CELLS = 1_500_000
"""Regions x reported steps x outcomes. The 128 draws of so many cells take 768 MB."""

MAX_RULES = 8
"""Each keeps a number for every step, region and draw, as an outcome does."""

MAX_BATCH = 100_000
MAX_ATTRIBUTED_POLICIES = 64
MAX_CANDIDATES = 12
MAX_OPTIONS = 4
"""As many as one page can set side by side."""

MAX_FACTOR = 10
"""No data speaks for ten times a policy's level, so such a factor is a percentage by mistake."""
