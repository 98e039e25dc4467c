"""The work behind each kind of job. It needs torch, so only workers import it."""
