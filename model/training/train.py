"""A whole training: fit without the last days, test on them, refit on everything, write a card."""

import time
from pathlib import Path

from model.compute.run import Run
from model.core.card import Card, Evaluation
from model.core.errors import InvalidInput
from model.core.options import Report, TrainingOptions
from model.core.panel import Panel
from model.core.spec import Spec
from model.core.trained import Trained
from model.evaluation.backtest import backtests, trial
from model.evaluation.grades import policy_cards
from model.methods.base import Method
from model.methods.cagode import Responsive
from model.methods.registry import build
from model.training.contest import compare
from model.training.evaluate import placebo_checks
from model.training.plan import fewest_steps, fitted_part, spec_of

HELD_OUT_DAYS = 28
SHUFFLES = 19


def _start_from(champion: Trained | None, spec: Spec) -> Method:
    if champion is None:
        raise InvalidInput("There is no champion to start from. Train without `warm`.", "warm")
    old = champion.forecaster
    assert isinstance(old, Method)
    shape = ("method", "outcomes", "covariates", "traits", "policies", "period_days", "quick")
    if differing := [n for n in shape if getattr(old.spec, n) != getattr(spec, n)]:
        what = {"period_days": "step", "quick": "effort"}.get(differing[0], differing[0])
        raise InvalidInput(f"The champion differs in its {what}. Train without `warm`.", "warm")
    method = build(spec.model_copy(update={"doses": old.spec.doses}))
    method.load_state_dict(old.state_dict())
    return method


def _held_out(panel: Panel, period: int) -> int:
    """Steps that can be spared, in whole periods."""
    spare = min(panel.steps_in(HELD_OUT_DAYS), panel.steps // 5, panel.steps - fewest_steps(panel))
    return spare // period * period


def train(
    panel: Panel,
    options: TrainingOptions,
    *,
    champion: Trained | None = None,
    warm: bool = False,
    report: Report | None = None,
    resume_dir: Path | None = None,
) -> Trained:
    """With a `champion` the card compares the two, and `warm` starts from its weights."""
    began, run = time.monotonic(), Run(report, resume_dir)
    panel = fitted_part(panel, options)
    spec, held = spec_of(panel, options), None
    method = _start_from(champion, spec) if warm else build(spec)
    steps = _held_out(panel, method.spec.period)
    with run.part("fit without the last days", 0.55):
        if steps:
            method.fit(panel.head(panel.steps - steps), run, warm)
            held = trial(method, panel, panel.steps - steps, steps)
    with run.part("fit on all days", 0.37):
        method.fit(panel, run, warm or held is not None)
    with run.part("evidence", 0.08):
        checks = placebo_checks(method, panel, 3 if method.spec.quick else SHUFFLES, run)
        policies = policy_cards(method, panel, checks)
        comparison = champion and compare(champion, method, panel, held, policies)
    card = Card(
        options=options,
        outcomes=list(method.outcomes),
        first=panel.first,
        until=panel.last,
        step=panel.step,
        regions=len(panel.regions),
        history_steps=method.spec.history_steps,
        lag_days=method.lag_days() if isinstance(method, Responsive) else {},
        policies=policies,
        evaluation=Evaluation(
            backtests=backtests(method, panel, [held]) if held else [], placebos=checks
        ),
        comparison=comparison,
        losses=run.history,
        warm_start=warm,
        device=next(method.parameters()).device.type,
        seconds=round(time.monotonic() - began, 1),
    )
    return Trained(method, card)
