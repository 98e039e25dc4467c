"""A panel, a card and a forecaster simple enough to work answers out by hand."""

from datetime import date, timedelta

import numpy as np
import orjson

from benchmarks.summed import summed
from model.core.card import Card, Evaluation, PolicyCard
from model.core.forecaster import Rollout
from model.core.options import TrainingOptions
from model.core.panel import Flows, Panel
from model.core.spans import OPEN, Spans
from model.core.trained import Trained
from model.reports.assemble import assemble
from model.scenarios.request import Scenario
from model.scenarios.resolve import resolve
from model.scenarios.trajectories import compute

FIRST = date(2020, 1, 1)
REGIONS = ("north", "south", "west")
POLICIES = ("closures", "masks", "testing")
HISTORY = 10
DRAWS = 41


def day(number):
    return (FIRST + timedelta(days=number)).isoformat()


def panel_of(spans=(), *, steps=100, step="day", regions=REGIONS, policies=POLICIES, values=None):
    """A span is (region, policy, start, end), with None for an open end and perhaps a level."""
    rows = [
        (regions.index(region), policies.index(policy), start, OPEN if end is None else end)
        for region, policy, start, end, *_ in spans
    ]
    levels = np.array([span[4] if len(span) > 4 else 1 for span in spans], np.float32)
    if values is None:
        values = np.broadcast_to(100 * (1 + np.arange(len(regions))), (steps, len(regions)))
    return Panel(
        first=FIRST if step in ("day", "week") else date(2019, 12, 31),
        step=step,
        regions=regions,
        columns=("cases",),
        values=np.array(values, np.float32)[..., None],
        policies=policies,
        spans=Spans(*np.array(rows, np.int64).reshape(-1, 4).T, levels),
        flows=Flows.none(),
        population=np.full(len(regions), 1e6, np.float32),
        trait_names=(),
        traits=np.zeros((len(regions), 0), np.float32),
    )


def card_of(panel, history=HISTORY, about=(), **about_policies):
    usual = {
        "switches": 30,
        "regions": 3,
        "separability": 0.9,
        "entangled_with": [],
        "longest_on_days": 1000,
        "longest_off_days": 1000,
        "direction": None,
        "effect": {},
        "grade": "good",
        "joint_grade": "good",
        "reasons": ["From the card."],
    }
    return Card(
        release="0.3",
        options=TrainingOptions(),
        outcomes=["cases"],
        first=panel.first,
        until=panel.last,
        step=panel.step,
        regions=len(panel.regions),
        history_steps=history,
        lag_days={},
        policies=[
            PolicyCard(policy=name, **usual | about_policies.get(name, {}))
            for name in panel.policies
        ],
        evaluation=Evaluation(backtests=[], placebos=[]),
        comparison=None,
        losses=[],
        warm_start=False,
        device="cpu",
        seconds=0,
    ).model_copy(update=dict(about))


class Multiplier:
    """Each policy multiplies the days on which it is on, by exp(effect x level x the draw's size).

    Sizes run evenly from 1 - doubt to 1 + doubt. A missing day is 50, and a forecast is the last
    day times the size. `spill` of each region's log ratio also reaches the next region.
    With `adds`, the log ratio is added to the outcome instead. A rule ignores its shortest run.
    """

    outcomes = ("cases",)
    credited = np.zeros(DRAWS, bool)

    def __init__(self, effects=(-0.4, -0.2, -0.1), doubt=0.5, pair=0.0, spill=0.0, adds=False):
        self.sizes = np.linspace(-1, 1, DRAWS) * np.reshape(doubt, (-1, 1)) + 1
        self.effects = np.array(effects)[:, None] * self.sizes
        self.pair, self.spill, self.adds = pair, spill, adds

    totals = summed

    def roll_out(self, history, alternatives):
        for alternative in alternatives:
            calendar, start = alternative.calendar(history), alternative.start
            observed = np.nan_to_num(history.values, nan=50)
            baseline = observed[np.minimum(np.arange(len(calendar)), history.steps - 1)]
            if len(calendar) > history.steps:
                baseline = baseline.repeat(DRAWS, axis=-1)
                baseline[history.steps :] *= self.sizes[0]
            log_ratio = self._log(calendar) - self._log(history.held(len(calendar)))
            for one in alternative.assumptions:
                ends = np.log([one.low, one.high])
                sizes = ends.mean() + np.linspace(-1, 1, DRAWS) / 0.9 * np.ptp(ends) / 2
                log_ratio[one.start : one.end + 1, one.regions] += sizes
            on = [self._follow(rule, calendar, baseline, log_ratio) for rule in alternative.rules]
            log_ratio[:, 1:] += self.spill * log_ratio[:, :-1]
            scenario = baseline + log_ratio if self.adds else baseline * np.exp(log_ratio)
            yield Rollout(
                baseline[None, start:],
                scenario[None, start:].astype(np.float32),
                np.array(on)[:, start:] if on else None,
            )

    def _follow(self, rule, calendar, baseline, log_ratio):
        on = calendar[..., rule.policy, None].repeat(DRAWS, axis=-1)
        for step in range(rule.start, rule.end + 1):
            days, where = slice(step - rule.memory, step), rule.regions
            seen = (baseline[days, where] * np.exp(log_ratio[days, where])).mean(axis=0)
            limit = np.where(on[step - 1, where], rule.off_below[:, None], rule.on_above[:, None])
            log_ratio[step, where] += ((seen > limit) - on[step, where]) * self.effects[rule.policy]
            on[step, where] = seen > limit
        return on

    def _log(self, calendar):
        return calendar @ self.effects + self.pair * calendar[..., :1] * calendar[..., 1:2]


def toy_model(panel, forecaster=None, **about_policies):
    return Trained(forecaster or Multiplier(), card_of(panel, **about_policies))


def resolved(panel, *edits, card=None, **fields):
    return resolve(Scenario(model="toy@1", edits=edits, **fields), panel, card or card_of(panel))


def answer(panel, *edits, forecaster=None, **fields):
    question = resolved(panel, *edits, **fields)
    return orjson.loads(assemble(question, compute(question, forecaster or Multiplier()), "id"))


def edit(op, policy=None, start=None, end=None, **fields):
    """Days are given by number."""
    days = {key: day(n) for key, n in {"start": start, "end": end}.items() if n is not None}
    return {"op": op, **({"policy": policy} if policy else {}), **days, **fields}
