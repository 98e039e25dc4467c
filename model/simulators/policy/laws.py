"""The laws of a simulated panel: what each does, and who adopts it when."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from jaxtyping import Float

from model.simulators.policy.spec import PolicySpec, Shape

_NAMES = ("excise_tax", "public_ban", "warning_labels", "age_limit", "free_clinics", "ad_ban")
_TREATED = 0.4
"""About the share of US states that have a typical law in a published study of it."""

Cells = Float[np.ndarray, "step region"]


@dataclass(frozen=True)
class Law:
    name: str
    effect: float
    """At its fullest and at level 1, on the scale of the link."""
    shape: Shape
    pace: float
    """Steps over which it builds, or in which it fades by half."""
    by_region: tuple[float, ...]
    """Each region's factor on the effect."""

    def effects(self, dose: Cells) -> Cells:
        """Its age counts from the start of each unbroken run, and a repeal ends it at once."""
        step = np.arange(len(dose))[:, None]
        age = step - np.maximum.accumulate(np.where(dose == 0, step, -1)) - 1
        course = {
            "step": 1.0,
            "ramp": np.minimum((age + 1) / self.pace, 1),
            "fading": 0.5 ** (age / self.pace),
        }[self.shape]
        return np.asarray(self.effect * np.array(self.by_region) * dose * course)


def draw_laws(spec: PolicySpec, size: float) -> tuple[Law, ...]:
    """Each lowers the outcome by about `size`."""
    rng, laws = spec.stream("laws"), []
    for number in range(spec.policies):
        idle = number >= 2 and number == spec.policies - 1
        shape = get_args(Shape)[rng.integers(3)]
        laws.append(
            Law(
                name=_NAMES[number] if number < len(_NAMES) else f"law_{number + 1}",
                effect=0 if idle else round(-size * rng.uniform(0.6, 1.5), 3),
                shape=spec.shape or shape,
                pace=round(max(2, spec.steps * rng.uniform(0.08, 0.2)), 1),
                by_region=tuple(
                    (1 + spec.variation * rng.normal(size=spec.regions)).round(3).tolist()
                ),
            )
        )
    return tuple(laws)


def draw_doses(spec: PolicySpec, law: Law, untreated: Cells) -> Cells:
    """Regions adopt in mid-record, the likelier where the outcome is high or rising."""
    rng, (steps, regions) = spec.stream(f"adoption of {law.name}"), untreated.shape
    count = min(regions, spec.treated or max(1, round(_TREATED * regions)))
    starts = rng.integers(int(0.35 * steps), int(0.8 * steps), count if spec.staggered else 1)
    dose = np.zeros(untreated.shape)
    for start in np.sort(np.resize(starts, count)):
        level, trend = untreated[start - 1], untreated[start - 1] - untreated[3 * start // 5 - 1]
        urge = sum((x - x.mean()) / (x.std() or 1) for x in (level, trend))
        odds = np.exp(spec.selection * urge) * ~dose.any(0)
        region = rng.choice(regions, p=odds / odds.sum())
        later = start + int((steps - start) * rng.uniform(0.5, 0.9))
        dose[start:, region] = rng.choice([0.5, 1, 1.5]) if spec.doses else 1
        dose[later:, region] += 0.5 * spec.doses
        dose[later:, region] *= not (spec.repeals and rng.random() < 0.5)
    return dose
