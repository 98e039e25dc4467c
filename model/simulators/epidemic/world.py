"""A simulated epidemic: the dataset that it leaves behind, and what else could have happened."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from model.core.axes import Calendar, Values
from model.core.panel import Panel
from model.core.spans import OPEN, Spans
from model.simulators.epidemic.geography import Geography, draw_geography
from model.simulators.epidemic.governments import Governments
from model.simulators.epidemic.outbreak import OUTCOMES, Outbreak
from model.simulators.epidemic.reporting import Registry, weekday_pattern
from model.simulators.epidemic.spec import WorldSpec
from model.simulators.epidemic.truth import Truth, draw_truth

_FIRST_SUNDAY = date(2021, 1, 3)


@dataclass(frozen=True, eq=False)
class World:
    spec: WorldSpec
    geography: Geography
    truth: Truth
    panel: Panel

    @property
    def regions(self) -> dict[str, list[str] | list[float]]:
        """The columns of the `regions` table that a panel does not hold."""
        places = self.geography
        return {"name": list(places.names), "lat": places.lat.tolist(), "lon": places.lon.tolist()}

    def replay(self, calendar: Calendar) -> Values:
        """Expected reports under a fixed calendar of any length, with the factual run's luck.

        They have the weekday pattern, but no counting noise, backlogs or gaps, and so are
        positive. The true ratio of an edit is `replay(edited) / replay(panel.calendar)`.
        """
        outbreak = Outbreak(self.spec, self.geography, self.truth)
        days = np.repeat(calendar, self.spec.step_days, axis=0)
        due = np.stack([outbreak.advance(in_force) for in_force in days])
        return _by_step(due * weekday_pattern(self.spec)[np.arange(len(days)) % 7], self.spec)


def simulate(spec: WorldSpec) -> World:
    geography, truth = draw_geography(spec), draw_truth(spec)
    outbreak, registry = Outbreak(spec, geography, truth), Registry(spec)
    governments, pattern = Governments(spec, geography.population, truth), weekday_pattern(spec)
    steps = spec.days // spec.step_days
    calendar = np.zeros((steps, spec.regions, spec.policies), np.float32)
    published = np.zeros((steps * spec.step_days, spec.regions, len(OUTCOMES)))
    for day in range(len(published)):
        step, within = divmod(day, spec.step_days)
        if not within:
            calendar[step] = governments.decide(published[:day, :, 0])
        published[day] = registry.publish(outbreak.advance(calendar[step]) * pattern[day % 7])

    values = _by_step(published, spec).astype(np.float32)
    values[spec.stream("gaps").random(values.shape[:2]) < spec.setting("missing")] = np.nan
    panel = Panel(
        first=_FIRST_SUNDAY + timedelta(days=spec.step_days - 1),
        step=spec.step,
        regions=geography.codes,
        columns=OUTCOMES,
        values=values,
        policies=truth.policies,
        spans=_spans(calendar, spec.step_days),
        flows=geography.flows,
        population=geography.population.astype(np.float32),
        trait_names=(),
        traits=np.zeros((spec.regions, 0), np.float32),
    )
    return World(spec, geography, truth, panel)


def _by_step(daily: Values, spec: WorldSpec) -> Values:
    return np.asarray(daily.reshape(-1, spec.step_days, *daily.shape[1:]).sum(axis=1))


def _spans(calendar: Calendar, step_days: int) -> Spans:
    """A week is dated by its last day, so its policies begin six days before its date."""
    runs = Spans.of(calendar)
    end = np.where(runs.end == OPEN, OPEN, runs.end * step_days)
    return replace(runs, start=(runs.start - 1) * step_days + 1, end=end)
