"""What policies really do in a world."""

from dataclasses import dataclass

import numpy as np

from model.simulators.epidemic.spec import WorldSpec

MASKS, LOCKDOWN = "masks", "stay_at_home"
_HELPFUL = (
    MASKS,
    "schools_closed",
    LOCKDOWN,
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
FINDER = "free_tests"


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
    finder: str | None
    finder_effect: float
    """Its change in the log share of infections that is found. It leaves transmission alone."""
    acts_after_days: dict[str, float]
    """From the recorded date of a switch until people act on it; negative if they act before."""
    sticky_days: float | None
    """The time constant with which an effect fades after its policy is lifted."""
    fear: float
    """The fall in log transmission for each rise by one in log cases, once they are many."""

    @property
    def policies(self) -> tuple[str, ...]:
        return tuple(self.effects)

    def columns(self, pair: tuple[str, str]) -> tuple[int, int]:
        return self.policies.index(pair[0]), self.policies.index(pair[1])


def draw_truth(spec: WorldSpec) -> Truth:
    rng = spec.stream("truth")
    paired = _NESTED * spec.nested + _TOGETHER * spec.together
    free = spec.policies - 1 - spec.harmful - spec.testing - len(paired)
    numbered = tuple(f"measure_{number + 1:02}" for number in range(len(_HELPFUL), free))
    helpful = _HELPFUL[:free] + numbered + paired
    # One size from each slice of the range, so that every world has weak and strong policies.
    slices = (rng.permutation(len(helpful)) + rng.random(len(helpful))) / len(helpful)
    # With many policies each does less: all of them together cannot stop every contact.
    sizes = np.log1p(-(0.05 + 0.25 * slices)) * min(1, 7 / len(helpful))
    if spec.first_wave:
        sizes = np.zeros(len(sizes)) if spec.season else sizes * spec.turn / -sizes.sum()
    effects = dict(zip(helpful, sizes.tolist(), strict=True)) | {_USELESS: 0.0}
    hard = spec.stream("hard truth")
    if spec.uneven and not spec.first_wave:
        # They work about half of the time, so where they do they are among the strongest.
        effects |= {policy: -hard.uniform(0.3, 0.4) for policy in (MASKS, LOCKDOWN)}
    if spec.testing:
        effects[FINDER] = 0.0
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
        finder=FINDER if spec.testing else None,
        finder_effect=hard.uniform(0.25, 0.4) if spec.testing else 0.0,
        acts_after_days={
            policy: hard.uniform(-8, 4) if spec.misdated else 0.0 for policy in sorted(effects)
        },
        sticky_days=hard.uniform(14, 28) if spec.sticky else None,
        fear=hard.uniform(0.1, 0.2) if spec.fear else 0.0,
    )
