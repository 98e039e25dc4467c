"""A simulated panel of laws: its dataset, and what else could have happened."""

from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import pdtrik

from model.core.axes import Calendar, Values
from model.core.grid import TimeGrid
from model.core.outcome import Kind
from model.core.panel import Flows, Panel
from model.core.series import divide
from model.core.spans import Spans
from model.simulators.epidemic.geography import Geography, draw_geography
from model.simulators.epidemic.spec import WorldSpec
from model.simulators.policy.laws import Cells, Law, draw_doses, draw_laws
from model.simulators.policy.spec import PolicySpec

_LAST = date(2023, 12, 31)
"""A Sunday, which ends a week, a month, a quarter and a year."""
_USUAL_STEPS = 30
"""A record of any length drifts about as far as this many years do."""


class _Outcome(NamedTuple):
    kind: Kind
    log: bool
    level: float
    """Of a typical region, on the scale of the link. A count's is per million people."""
    unit: float
    """About the size of a law's effect, and of regions' drift from each other in ten years."""


_OUTCOMES = {
    "smoking_rate": _Outcome("rate", True, 3.1, 0.12),
    "wage_growth_rate": _Outcome("rate", False, 0.5, 1.0),
    "overdoses": _Outcome("count", True, -0.5, 0.4),
}


def _wandering(spec: PolicySpec, purpose: str, series: int, steps: int, kept: float = 1) -> Cells:
    """Autoregressions with shocks of variance 1 a year, of which a year keeps `kept`."""
    years = _USUAL_STEPS / max(spec.steps, _USUAL_STEPS)
    shocks = spec.stream(purpose).standard_t(6, (steps, series)) * (years * 4 / 6) ** 0.5
    return np.asarray(lfilter([1], [1, -(kept**years)], shocks, 0))


def _untreated(spec: PolicySpec, geography: Geography, steps: int) -> Cells:
    """On the scale of the link. More steps leave the first as they were."""
    outcome, regions, rng = _OUTCOMES[spec.outcome], spec.regions, spec.stream("regions")
    own = 0.1 * _wandering(spec, "lasting", regions, steps)
    own += 0.15 * _wandering(spec, "passing", regions, steps, 0.6)
    own += 0.12 * spec.stream("white").normal(size=(steps, regions))
    alike = 0.1 * _wandering(spec, "factors", 2, steps) @ rng.normal(size=(2, regions))
    time, season = np.arange(steps)[:, None], TimeGrid(spec.step, _LAST).season
    shared = 0.3 * _wandering(spec, "shared", 1, steps) - 2 * time / spec.steps
    seasons = np.sin(2 * np.pi * time / season) * rng.normal(1, 0.3, regions)
    total = own * rng.lognormal(0, 0.3, regions) + alike + shared + seasons
    total += 2 * rng.normal(size=regions) + 0.3 * spec.covariate * _income(spec, steps)
    people = np.log(geography.population / 1e6) * (outcome.kind == "count")
    return np.asarray(outcome.level + people + outcome.unit * total)


def _counted(spec: PolicySpec, expected: Cells) -> Cells:
    """Poisson counts, by inversion, so that equal expectations have equal luck."""
    return np.asarray(np.ceil(pdtrik(spec.stream("counting").random(expected.shape), expected)))


def _income(spec: PolicySpec, steps: int) -> Cells:
    return _wandering(spec, "income", spec.regions, steps)


@dataclass(frozen=True, eq=False)
class PolicyWorld:
    spec: PolicySpec
    geography: Geography
    laws: tuple[Law, ...]
    panel: Panel

    def replay(self, calendar: Calendar) -> Values:
        """The outcome under a fixed calendar of any length, with the factual run's luck.

        A count is its expected value. The true effect of an edit is the difference of two replays.
        """
        flows, regions = self.geography.flows, self.spec.regions
        inflows = np.zeros((regions, regions))
        inflows[flows.origin, flows.destination] = flows.weight[0]
        effect = sum(law.effects(calendar[..., k]) for k, law in enumerate(self.laws))
        effect += self.spec.spillover * effect @ divide(inflows, inflows.sum(0), 0)
        linked = (_untreated(self.spec, self.geography, len(calendar)) + effect)[..., None]
        return np.asarray(np.exp(linked) if _OUTCOMES[self.spec.outcome].log else linked)


def simulate(spec: PolicySpec) -> PolicyWorld:
    outcome, geography = (
        _OUTCOMES[spec.outcome],
        draw_geography(WorldSpec(seed=spec.seed, regions=spec.regions)),
    )
    laws, untreated = draw_laws(spec, outcome.unit), _untreated(spec, geography, spec.steps)
    if outcome.kind == "count":
        # Regions act on the counts that they see.
        untreated = np.log(_counted(spec, np.exp(untreated)) + 0.5)
    calendar = np.stack([draw_doses(spec, law, untreated) for law in laws], -1)
    grid = TimeGrid(spec.step, TimeGrid(spec.step, _LAST).date_of(1 - spec.steps))
    covariates = {"income": 50 + _income(spec, spec.steps)} if spec.covariate else {}
    panel = Panel(
        first=grid.first,
        step=spec.step,
        regions=geography.codes,
        columns=(spec.outcome, *covariates),
        values=np.zeros((spec.steps, spec.regions, 0), np.float32),
        policies=tuple(law.name for law in laws),
        spans=Spans.of(calendar).in_days(grid),
        flows=geography.flows if spec.spillover else Flows.none(),
        population=geography.population.astype(np.float32),
        trait_names=(),
        traits=np.zeros((spec.regions, 0), np.float32),
        kinds={spec.outcome: outcome.kind} | dict.fromkeys(covariates, "rate"),
    )
    world = PolicyWorld(spec, geography, laws, panel)
    values = world.replay(calendar)[..., 0]
    if outcome.kind == "count":
        values = _counted(spec, values)
    values[spec.stream("gaps").random(values.shape) < spec.missing] = np.nan
    columns = np.stack([values, *covariates.values()], -1).astype(np.float32)
    return replace(world, panel=replace(panel, values=columns))
