"""Rolling backtests and placebo checks of a way of training on a panel."""

from copy import deepcopy

from model.compute.run import Run
from model.core.card import Evaluation, Placebo
from model.core.errors import InvalidInput
from model.core.options import EvaluationOptions, Report, TrainingOptions
from model.core.panel import Panel
from model.core.series import by_day
from model.effects.contagion.fit import fit_response
from model.effects.contagion.response import Response
from model.evaluation.backtest import Trial, backtests, trial
from model.evaluation.placebo import placebos
from model.methods.base import Method
from model.methods.cagode import Responsive
from model.methods.registry import build
from model.training.plan import fewest_steps, fitted_part, spec_of


def placebo_checks(method: Method, panel: Panel, shuffles: int, run: Run) -> list[Placebo]:
    """They test the data through a response, so one is fitted for a method that has none."""
    daily = by_day(panel)
    if isinstance(method, Responsive):
        response = deepcopy(method.response).cpu()
    else:
        spec = method.spec.model_copy(update={"outcomes": method.outcomes[:1]})
        fit_response(response := Response(spec), daily, spec, run.tick)
    return placebos(response, daily, method.spec, shuffles, run.tick)


def evaluate(
    panel: Panel,
    training: TrainingOptions,
    options: EvaluationOptions,
    report: Report | None = None,
) -> Evaluation:
    """Refit at each origin, warm from the one before, and forecast the horizon that follows."""
    panel, run = fitted_part(panel, training), Run(report)
    spec = spec_of(panel, training)
    steps = max(spec.period, panel.steps_in(options.horizon_days))
    origins = range(panel.steps - steps, fewest_steps(panel) - 1, -steps)[: options.origins][::-1]
    if not origins:
        spare = (panel.steps - fewest_steps(panel)) * panel.step_days
        raise InvalidInput(
            f"Only {spare} days are left over from what a fit needs. Shorten `horizon_days`, or "
            "add more data.",
            "horizon_days",
            options.horizon_days,
        )
    method = build(spec)
    trials: list[Trial] = []
    for origin in origins:
        with run.part(f"fit to {panel.date_of(origin - 1)}", 0.9 / len(origins)):
            method.fit(panel.head(origin), run, warm=bool(trials))
            trials.append(trial(method, panel, origin, steps))
    with run.part("placebo checks", 0.1):
        checks = placebo_checks(method, panel, options.shuffles, run)
    return Evaluation(backtests=backtests(method, panel, trials), placebos=checks)
