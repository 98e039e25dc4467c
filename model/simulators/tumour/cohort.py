"""A simulated cohort: its records, and what other treatment would have done."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy.special import expit

from model.core.axes import Calendar, Values
from model.core.panel import Panel
from model.core.spans import Spans
from model.simulators.tumour.growth import DEATH_VOLUME, Growth
from model.simulators.tumour.patients import Patients, diameter_of, draw_patients
from model.simulators.tumour.spec import CohortSpec

_FIRST_DAY = date(2021, 1, 1)
_CELLS_PER_CM3 = 5.8e8
_DAYS_CONSIDERED = 15


@dataclass(frozen=True, eq=False)
class Cohort:
    spec: CohortSpec
    patients: Patients
    panel: Panel

    def replay(self, calendar: Calendar) -> Values:
        """Volumes under a fixed calendar of any length, with the factual run's noise.

        Day t's treatment moves day t + 1's volume. A replay does not stop at death or recovery.
        """
        growth = Growth(self.patients, self.spec.stream("noise"))
        return np.stack([growth.volume, *map(growth.advance, calendar[:-1])])[..., None]


def simulate(spec: CohortSpec) -> Cohort:
    patients = draw_patients(spec)
    volumes, calendar = _treat(spec, patients)
    if spec.regions == 1:
        _end_records(volumes, calendar, spec.stream("recovery"))
    names = [f"T{number + 1:02}" for number in range(spec.regions)]
    panel = Panel(
        first=_FIRST_DAY,
        step="day",
        regions=tuple(names) * spec.patients,
        columns=("volume",),
        values=volumes[..., None].astype(np.float32),
        policies=("chemo", "radio"),
        spans=Spans.of(calendar),
        flows=patients.flows,
        population=np.full(len(patients.type), np.nan, np.float32),
        trait_names=("type",),
        traits=patients.type[:, None].astype(np.float32),
        systems=tuple(f"P{number + 1:05}" for number in range(spec.patients) for _ in names),
    )
    return Cohort(spec, patients, panel)


def _treat(spec: CohortSpec, patients: Patients) -> tuple[np.ndarray, Calendar]:
    """Larger tumours are likelier to be treated, which is what confounds the treatments."""
    growth, rng = Growth(patients, spec.stream("noise")), spec.stream("assignment")
    volumes = np.tile(growth.volume, (spec.days, 1))
    diameters = diameter_of(volumes)
    calendar = np.zeros((*volumes.shape, 2), np.float32)
    gamma, unrelated = np.array([spec.chemo_gamma, spec.radio_gamma]), spec.unrelated_assignment
    for day in range(spec.days):
        volumes[day], diameters[day] = growth.volume, diameter_of(growth.volume)
        seen = diameters[max(0, day - _DAYS_CONSIDERED) : day + unrelated]
        if len(seen):
            size = np.roll(seen.mean(axis=0), unrelated * spec.regions)
            chance = expit(gamma * (size[:, None] - 6.5) / 13)
            calendar[day] = rng.random(chance.shape) < chance
        growth.advance(calendar[day])
    return volumes, calendar


def _end_records(volumes: np.ndarray, calendar: Calendar, rng: np.random.Generator) -> None:
    """Blank what follows a death or a recovery. The last volume is the cap, or zero."""
    recovers = rng.random(volumes.shape) < np.exp(-_CELLS_PER_CM3 * volumes)
    ends = recovers | (volumes > DEATH_VOLUME)
    over = np.cumsum(ends, axis=0) > ends
    volumes[:] = np.where(over, np.nan, np.where(recovers, 0, np.minimum(volumes, DEATH_VOLUME)))
    calendar[over] = 0
