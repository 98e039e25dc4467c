"""Backtests, placebo checks and the evidence for each policy."""
