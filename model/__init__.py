"""The science: panels, calendars, simulators, networks, training, effects and evaluation."""
