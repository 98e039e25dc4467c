"""A model's card as the figures and sentences that a reader is shown."""

from pydantic import BaseModel, Field

from model.core.card import Backtest, Card
from model.core.grid import TimeGrid
from model.core.study import Study
from model.core.words import counted, duration, listed, period, step_name
from model.reports.figures import amount, figure, percent, shown, signed, stated
from model.scenarios.numbers.summary import Figure

_DYNAMICS = {
    "contagion": "Contagion: policies change how fast the outcome grows",
    "persistence": "Persistence: policies move the outcome's level",
}


class BacktestWords(BaseModel):
    error: str
    coverage: str
    about: str = Field(description="What was forecast, and from when.")


class OutcomeWords(BaseModel):
    title: str = Field(description="What the `effects` are.")
    relative: bool = Field(description="Whether they are percentages, or in the outcome's unit.")
    effects: dict[str, Figure] = Field(description="By policy.")
    studies: dict[str, list[Figure]] = Field(description="By policy.")
    backtest: BacktestWords | None


class CardWords(BaseModel):
    facts: list[Figure] = Field(description="How the model was trained.")
    outcomes: dict[str, OutcomeWords]
    cuts_in_r: dict[str, Figure] = Field(description="By policy, in an epidemic.")


def card_words(card: Card, dataset: str) -> CardWords:
    grid = TimeGrid(card.step, card.first)
    cuts = {
        one.policy: shown("Cut in R", vars(one.cut_in_r), lambda share: f"{figure(100 * share)}%")
        for one in card.policies
        if one.cut_in_r
    }
    return CardWords(
        facts=[stated(*fact) for fact in _facts(card, dataset, grid).items()],
        outcomes={name: _outcome(card, name, grid) for name in card.outcomes},
        cuts_in_r=cuts,
    )


def _facts(card: Card, dataset: str, grid: TimeGrid) -> dict[str, str]:
    options = card.options
    facts = {
        "Fitted on": f"{dataset}, {period(grid, 0, grid.step_of(card.until))}",
        "Method": f"{options.method}, {options.effort} training, seed {options.seed}"
        + ", started from the champion" * card.warm_start,
        "Dynamics": _DYNAMICS[card.dynamics],
    }
    if card.lag_days:
        lags = [f"{duration(grid, days)} for {card.said(of)}" for of, days in card.lag_days.items()]
        facts["Mean delay of effects"] = listed(lags, None)
    if sampling := card.sampling:
        facts["Sampling, for the effect that mixed worst"] = (
            f"R-hat {sampling.r_hat:.2f} over {sampling.chains} chains, "
            f"{counted(sampling.effective_draws, 'effective draw')}"
        )
    return facts | {"Training time": f"{figure(card.seconds)} s on the {card.device.upper()}"}


def _outcome(card: Card, name: str, grid: TimeGrid) -> OutcomeWords:
    relative = not any(name in one.effect_in_unit for one in card.policies)
    when = "in the fourth week"
    if card.dynamics == "persistence":
        when = f"on average over {counted(grid.window, grid.step)}"
    form, unit = (percent, "") if relative else (signed, ", in its own unit,")
    effects = {one.policy: one.effect if relative else one.effect_in_unit for one in card.policies}
    tests = (_backtest(one, grid) for one in card.evaluation.backtests if one.outcome == name)
    return OutcomeWords(
        title=f"Change in {card.said(name)}{unit} {when} if every region adopts a policy",
        relative=relative,
        effects={policy: shown("Effect", vars(by[name]), form) for policy, by in effects.items()},
        studies={
            one.policy: study_figures(one) for one in card.evaluation.studies if one.outcome == name
        },
        backtest=next(tests, None),
    )


def study_figures(study: Study) -> list[Figure]:
    bounds = {"median": study.estimate, "lower": study.lower, "upper": study.upper}
    found = [shown("Average effect where it was in force", bounds)]
    if (plain := study.difference_in_differences) is not None:
        found.append(stated("Plain difference in differences", signed(plain)))
    return [Figure(**one) for one in found]


def _backtest(test: Backtest, grid: TimeGrid) -> BacktestWords:
    return BacktestWords(
        error=f"{amount(test.overall.mae)}, against {amount(test.overall.naive_mae)} for "
        "repeating the last period",
        coverage=f"{test.overall.coverage:.0%} of the time",
        about=about_backtest(test, grid),
    )


def about_backtest(test: Backtest, grid: TimeGrid) -> str:
    origins = listed([step_name(grid, grid.step_of(day)) for day in test.origins], None)
    return (
        f"The model was fitted on the data up to {origins}. It then forecast what followed in "
        f"each region, {duration(grid, test.period_days)} at a time."
    )
