"""Epidemics whose true policy effects are known, each drawn from a seed."""

from model.simulators.epidemic.outbreak import OUTCOMES
from model.simulators.epidemic.spec import DEMO, WorldSpec
from model.simulators.epidemic.truth import Truth
from model.simulators.epidemic.world import World, simulate

__all__ = ["DEMO", "OUTCOMES", "Truth", "World", "WorldSpec", "simulate"]
