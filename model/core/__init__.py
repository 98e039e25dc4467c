"""What every other part speaks of: panels, time, outcomes, cards, the protocol and errors."""
