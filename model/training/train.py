"""A whole training: fit without the last days, test on them, refit on everything, write a card."""

import time
from pathlib import Path

from model.compute.run import Run
from model.core.card import RELEASE, Card, Evaluation
from model.core.errors import InvalidInput
from model.core.options import Report, TrainingOptions
from model.core.panel import Panel
from model.core.spec import Spec
from model.core.trained import Trained
from model.evaluation.backtest import backtests, fold
from model.evaluation.grades import policy_cards
from model.methods.method import Method
from model.methods.registry import build
from model.training.choice import choose
from model.training.contest import compare
from model.training.plan import fewest_steps, fitted_part, spec_of

HELD_OUT_PART = 3
"""A third of the default window is held out: four weeks, as far as forecast hubs look ahead."""
SHUFFLES, QUICK_SHUFFLES = 19, 3
"""Nineteen and the real calendar make twenty, the fewest that can show one in twenty."""

_SHAPE = ("method", "dynamics", "outcomes", "covariates", "traits", "policies", "step", "period")
"""What weights must have been trained for, to be started from."""


def _start_from(champion: Trained[Method] | None, spec: Spec) -> Method:
    if champion is None:
        raise InvalidInput("There is no champion to start from. Train without `warm`.", "warm")
    old = champion.forecaster
    if differing := [n for n in _SHAPE if getattr(old.spec, n) != getattr(spec, n)]:
        raise InvalidInput(
            f"The champion differs in its {differing[0]}. Train without `warm`.", "warm"
        )
    method = build(spec.model_copy(update={"doses": old.spec.doses}))
    # A quick or older champion has networks of other sizes, and then lends only what fits.
    ours = method.state_dict()
    fitting = {n: t for n, t in old.state_dict().items() if n in ours and ours[n].shape == t.shape}
    method.load_state_dict(fitting, strict=False)
    return method


def _held_out(panel: Panel, period: int) -> int:
    """Steps that can be spared, in whole periods."""
    wanted = panel.grid.window // HELD_OUT_PART
    spare = min(wanted, panel.steps // 5, panel.steps - fewest_steps(panel))
    return spare // period * period


def train(
    panel: Panel,
    options: TrainingOptions,
    *,
    champion: Trained[Method] | None = None,
    warm: bool = False,
    report: Report | None = None,
    resume_dir: Path | None = None,
) -> Trained[Method]:
    """With a `champion` the card compares the two, and `warm` starts from its weights."""
    began, run = time.monotonic(), Run(report, resume_dir)
    panel = fitted_part(panel, options)
    spec, held = spec_of(panel, options), None
    method = tested = _start_from(champion, spec) if warm else build(spec)
    steps = _held_out(panel, spec.period)
    if warm and champion:
        # A backtest must start from weights that have not seen its days.
        unseen = (panel.steps - 1 - panel.grid.step_holding(champion.card.until)) // spec.period
        if unseen > 0:
            steps = min(steps, unseen * spec.period)
        else:
            tested = build(spec)
    with run.part("fit without the last days", 0.55):
        if steps:
            tested.fit(panel.head(panel.steps - steps), run, warm and tested is method)
            held = fold(tested, panel, panel.steps - steps, steps)
    with run.part("fit on all days", 0.37):
        method.fit(panel, run, warm or held is not None)
    with run.part("evidence", 0.08):
        diagnosis = method.diagnose(panel, QUICK_SHUFFLES if spec.quick else SHUFFLES, run)
        policies = policy_cards(method, panel, diagnosis)
        comparison = champion and compare(champion, method, panel, held, policies)
    card = Card(
        options=options,
        outcomes=list(spec.outcomes),
        outcome_types=list(spec.outcome_types),
        spellings=dict(panel.spellings),
        dynamics=spec.dynamics,
        first=panel.first,
        until=panel.last,
        step=panel.step,
        regions=len(panel.regions),
        history_steps=spec.history_steps,
        lag_days=diagnosis.lag_days,
        policies=policies,
        evaluation=Evaluation(
            backtests=backtests(method, panel, [held]) if held else [],
            placebos=diagnosis.placebos,
            studies=diagnosis.studies,
        ),
        comparison=comparison,
        losses=run.history,
        warm_start=warm,
        device=method.device.type,
        seconds=round(time.monotonic() - began, 1),
        adjusted_for=diagnosis.adjusted_for,
        findings=choose(panel, options, spec.outcomes).findings + diagnosis.findings,
        sampling=diagnosis.sampling,
        release=RELEASE,
    )
    return Trained(method, card)
