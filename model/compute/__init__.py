"""Devices, stacks of scenarios, random numbers and progress: how the work gets done."""
