"""Panels with no contagion, such as yearly smoking rates, whose laws have known effects."""

from model.simulators.policy.laws import Law
from model.simulators.policy.spec import DEMO, PolicySpec
from model.simulators.policy.world import PolicyWorld, simulate

__all__ = ["DEMO", "Law", "PolicySpec", "PolicyWorld", "simulate"]
