"""What a dataset's tables come to: kinds, groups, the rises of totals, and a digest."""
