"""Rolling backtests and placebo checks of a way of training on a panel."""

from model.compute.run import Run
from model.core.card import Evaluation
from model.core.errors import InvalidInput
from model.core.options import EvaluationOptions, Report, TrainingOptions
from model.core.panel import Panel
from model.evaluation.backtest import Fold, backtests, fold
from model.methods.registry import build
from model.training.plan import fewest_steps, fitted_part, spec_of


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
        spare = panel.grid.days_in(panel.steps - fewest_steps(panel))
        raise InvalidInput(
            f"After the days that a fit needs, only {spare} are left to test on. Shorten "
            "`horizon_days`, or add more data.",
            "horizon_days",
            options.horizon_days,
        )
    method = build(spec)
    folds: list[Fold] = []
    for origin in origins:
        with run.part(f"fit to {panel.date_of(origin - 1)}", 0.9 / len(origins)):
            method.fit(panel.head(origin), run, warm=bool(folds))
            folds.append(fold(method, panel, origin, steps))
    with run.part("placebo checks", 0.1):
        found = method.diagnose(panel, options.shuffles, run)
    return Evaluation(
        backtests=backtests(method, panel, folds), placebos=found.placebos, studies=found.studies
    )
