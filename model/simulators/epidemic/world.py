"""A simulated epidemic: the dataset that it leaves behind, and what else could have happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from jaxtyping import Float

from model.core.axes import Calendar, Values
from model.core.forecaster import Rule
from model.core.panel import Panel
from model.core.spans import Spans
from model.simulators.epidemic.covariates import Covariates
from model.simulators.epidemic.dating import Dating
from model.simulators.epidemic.geography import Geography, draw_geography
from model.simulators.epidemic.governments import Governments
from model.simulators.epidemic.outbreak import OUTCOMES, Outbreak
from model.simulators.epidemic.reporting import Counts, Registry, weekday_pattern
from model.simulators.epidemic.rules import apply
from model.simulators.epidemic.spec import WorldSpec
from model.simulators.epidemic.truth import Truth, draw_truth

Factor = Float[np.ndarray, "day region"] | float


@dataclass(frozen=True, eq=False)
class World:
    spec: WorldSpec
    geography: Geography
    truth: Truth
    panel: Panel

    @property
    def regions(self) -> dict[str, list[str] | list[float]]:
        """The columns of the `regions` table that a panel does not hold."""
        return self.geography.columns

    def replay(self, calendar: Calendar, factor: Factor = 1) -> Values:
        """Expected cases and deaths under a calendar of any length, with the factual run's luck.

        They have the weekday pattern, but no counting noise, backlogs or gaps, and so are
        positive. The true ratio of an edit is `replay(edited) / replay(panel.calendar)`.
        `factor` multiplies transmission, by step and region.
        """
        return np.stack(list(self._steps(calendar, factor)))

    def replay_rules(
        self, calendar: Calendar, rules: Sequence[Rule], factor: Factor = 1
    ) -> tuple[Values, Calendar]:
        """As `replay`, in closed loop, with the calendar that the rules came to.

        Rules see what would have been published: the expected reports, with the factual run's
        counting noise and backlogs wherever it published a figure.
        """
        factual = self.replay(self.panel.held(len(calendar)))
        published = self.panel.series(OUTCOMES)[: len(calendar)]
        noise = np.ones_like(factual)
        noise[: len(published)] = np.nan_to_num(published / factual[: len(published)], nan=1)
        calendar, expected = calendar.copy(), np.zeros_like(factual)
        reported = np.zeros_like(factual)
        for step, due in enumerate(self._steps(calendar, factor)):
            expected[step], reported[step] = due, due * noise[step]
            for rule in rules:
                apply(rule, calendar, reported[: step + 1])
        return expected, calendar

    def _steps(self, calendar: Calendar, factor: Factor) -> Iterator[Counts]:
        """Each step reads the calendar as it then stands."""
        spec, days = self.spec, self.spec.grid.days_in(1)
        outbreak, dating = Outbreak(spec, self.geography, self.truth), Dating(spec, self.truth)
        pattern = cycle(weekday_pattern(spec))
        for step, extra in enumerate(np.broadcast_to(factor, calendar.shape[:2])):
            followed = dating.following(calendar, step)
            yield np.sum(
                [outbreak.advance(followed, extra) * next(pattern) for _ in range(days)], 0
            )


def simulate(spec: WorldSpec) -> World:
    geography, truth = draw_geography(spec), draw_truth(spec)
    outbreak, registry = Outbreak(spec, geography, truth), Registry(spec)
    governments, dating = Governments(spec, geography.population, truth), Dating(spec, truth)
    covariates, pattern = Covariates(spec, geography.population), cycle(weekday_pattern(spec))
    steps, days = spec.grid.steps_in(spec.days), spec.grid.days_in(1)
    decided = np.zeros((steps, spec.regions, spec.policies), np.float32)
    published = np.zeros((steps * days, spec.regions, len(OUTCOMES)))
    measured = np.zeros((steps * days, spec.regions, len(covariates.names)))
    for day in range(len(published)):
        step, within = divmod(day, days)
        if not within:
            decided[step] = governments.decide(published[:day, :, 0])
        due = outbreak.advance(dating.obeying(decided, step))
        published[day] = registry.publish(due * next(pattern))
        measured[day] = covariates.measure(outbreak)

    counts, measures = (x.reshape(steps, days, *x.shape[1:]) for x in (published, measured))
    values = np.concatenate([counts.sum(axis=1), measures.mean(axis=1)], axis=2).astype(np.float32)
    values[spec.stream("gaps").random(values.shape[:2]) < spec.setting("missing")] = np.nan
    traits = ("density",) if spec.uneven else ()
    panel = Panel(
        first=spec.grid.first,
        step=spec.step,
        regions=geography.codes,
        columns=OUTCOMES + covariates.names,
        values=values,
        policies=truth.policies,
        spans=Spans.of(dating.recorded(decided)).in_days(spec.grid),
        flows=geography.flows,
        population=geography.population.astype(np.float32),
        trait_names=traits,
        traits=np.tile(geography.density[:, None], len(traits)).astype(np.float32),
    )
    return World(spec, geography, truth, panel)
