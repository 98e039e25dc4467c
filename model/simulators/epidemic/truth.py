"""What policies really do in a world."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from model.simulators.epidemic.spec import WorldSpec

_HELPFUL = (
    "masks",
    "schools_closed",
    "stay_at_home",
    "events_cancelled",
    "work_from_home",
    "contact_tracing",
    "shops_closed",
    "mass_testing",
    "transit_limits",
    "care_home_visit_ban",
    "universities_closed",
)
_NESTED = ("gatherings_limit_100", "gatherings_limit_10")
_TOGETHER = ("bars_closed", "gyms_closed")
_USELESS = "surface_cleaning"
_HARMFUL = "curfew"
_LEFT_AFTER_FATIGUE = 0.3


@dataclass(frozen=True)
class Truth:
    """What was planted. Effects are changes in log transmission while a policy is in force."""

    effects: dict[str, float]
    """By policy, in the order of the panel."""
    uptake_days: dict[str, float]
    """The time constant with which behaviour follows a switch."""
    useless: str
    harmful: str | None
    interaction: tuple[str, str] | None
    interaction_effect: float
    """Added while both are in force."""
    fatigue: str | None
    fatigue_days: float
    """The time constant with which its effect falls to three tenths."""
    nested: tuple[str, str] | None
    """The second is in force only while the first is."""
    together: tuple[str, str] | None

    @property
    def policies(self) -> tuple[str, ...]:
        return tuple(self.effects)

    def columns(self, pair: tuple[str, str]) -> tuple[int, int]:
        return self.policies.index(pair[0]), self.policies.index(pair[1])


def draw_truth(spec: WorldSpec) -> Truth:
    rng = spec.stream("truth")
    paired = _NESTED * spec.nested + _TOGETHER * spec.together
    free = spec.policies - 1 - spec.harmful - len(paired)
    numbered = tuple(f"measure_{number + 1:02}" for number in range(len(_HELPFUL), free))
    helpful = _HELPFUL[:free] + numbered + paired
    # One size from each slice of the range, so that every world has weak and strong policies.
    slices = (rng.permutation(len(helpful)) + rng.random(len(helpful))) / len(helpful)
    # With many policies each does less: all of them together cannot stop every contact.
    sizes = np.log1p(-(0.05 + 0.25 * slices)) * min(1, 7 / len(helpful))
    effects = dict(zip(helpful, sizes.tolist(), strict=True)) | {_USELESS: 0.0}
    if spec.harmful:
        effects[_HARMFUL] = rng.uniform(0.08, 0.16)
    extra = float(rng.choice([-1, 1]) * rng.uniform(0.1, 0.18))
    return Truth(
        effects=dict(sorted(effects.items())),
        uptake_days={policy: rng.uniform(1, 4) for policy in sorted(effects)},
        useless=_USELESS,
        harmful=_HARMFUL if spec.harmful else None,
        interaction=(helpful[0], helpful[1]) if spec.interaction else None,
        interaction_effect=extra if spec.interaction else 0.0,
        fatigue=helpful[2 % len(helpful)] if spec.fatigue else None,
        fatigue_days=rng.uniform(25, 50),
        nested=_NESTED if spec.nested else None,
        together=_TOGETHER if spec.together else None,
    )


class Behaviour:
    """How people follow the policies in force, day by day."""

    def __init__(self, truth: Truth, regions: int) -> None:
        self._truth = truth
        self._effects = np.array(list(truth.effects.values()))
        self._uptake = 1 - np.exp(-1 / np.array(list(truth.uptake_days.values())))
        self._tiring = np.array([policy == truth.fatigue for policy in truth.policies])
        self._following = np.zeros((regions, len(self._effects)))
        self._days_on = np.zeros_like(self._following)

    def advance(self, in_force: Float[np.ndarray, "region policy"]) -> Float[np.ndarray, " region"]:
        """Today's change in log transmission."""
        truth = self._truth
        self._days_on = np.where((in_force > 0) & self._tiring, self._days_on + 1, 0)
        worn = (1 - _LEFT_AFTER_FATIGUE) * -np.expm1(-self._days_on / truth.fatigue_days)
        self._following += self._uptake * (in_force * (1 - worn) - self._following)
        change = self._following @ self._effects
        if truth.interaction:
            both = self._following[:, truth.columns(truth.interaction)].prod(axis=1)
            change += truth.interaction_effect * both
        return np.asarray(change)
