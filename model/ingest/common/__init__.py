"""What every stage of reading needs: limits, notes, refusals and small things about rows."""
