"""From typed rows, and what an earlier version stored, to the canonical tables."""
