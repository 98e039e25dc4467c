"""The shapes of a comparison, an attribution and a recommendation."""

from datetime import date

from pydantic import BaseModel, Field

from model.core.card import Grade, Interval
from model.core.grid import Step
from model.decisions.request import Goal
from model.scenarios.answer import Caution, Evidence, InForce, Note, Wording
from model.scenarios.numbers.summary import CostPerAvoided, Figure, Summary
from model.scenarios.request import Scenario


class _Heading(BaseModel):
    model: str
    dataset: str | None
    system: str | None
    as_of: date
    start: date
    end: date


class RankedSummary(Summary):
    probability_best: float = Field(description="Options that tie in a draw share it.")


class AnsweredOption(BaseModel):
    """As its scenario's answer has it, against the record."""

    name: str
    scenario: Scenario = Field(description="Can be submitted as it is.")
    question: Wording
    summary: dict[str, RankedSummary]
    cautions: list[Caution]
    rules: list[InForce]
    evidence: list[Evidence]
    notes: list[Note]


class ShownDifference(BaseModel):
    figure: Figure
    sentence: str


class Difference(ShownDifference):
    outcome: str
    option: str
    against: str
    effect: Interval = Field(description="`option` minus `against`, draw by draw.")
    probability_of_decrease: float
    per_100k: ShownDifference | None


class Comparison(_Heading):
    id: str = Field("", description="Its job's, which names its brief.")
    step: Step
    over: str = Field(description="The regions that totals cover, in words.")
    period: str
    goal: Goal
    sentences: dict[str, str] = Field(description="By outcome: which option is best.")
    options: list[AnsweredOption]
    differences: list[Difference] = Field(description="For each outcome and pair of options.")
    assumptions: list[str]


class Estimate(Interval):
    mean: float = Field(description="Means add up to their total, which medians need not.")
    figure: Figure = Field(description="The mean, and the interval.")


class Share(BaseModel):
    policy: str
    grade: Grade
    main_effect: Estimate = Field(description="This policy alone, against none of them.")
    shapley: Estimate = Field(description="What it adds, averaged over orders of adding them.")


class Pair(BaseModel):
    policies: tuple[str, str]
    grade: Grade = Field(description="The lower of the two policies' grades.")
    interaction: Estimate = Field(
        description="The two together less each alone, with the other policies as recorded."
    )
    interaction_without_others: Estimate = Field(
        description="The two together less their main effects, with the other policies off."
    )


class Decomposition(BaseModel):
    total: Estimate = Field(description="All the policies, against none of them.")
    interaction: Estimate = Field(description="The total, less every main effect.")
    policies: list[Share]
    pairs: list[Pair]


class OutcomeAttribution(BaseModel):
    baseline: Estimate = Field(description="The outcome's total with the policies.")
    without_policies: Estimate
    count: Decomposition = Field(description="In the outcome's units.")
    log: Decomposition | None = Field(
        description="In log ratios, averaged over regions and days with the baseline as weight. "
        "Effects that merely multiply do not interact here. Null where policies add to an outcome."
    )


class Attribution(_Heading):
    question: str
    regions: list[str]
    exact: bool = Field(description="Whether Shapley shares use every order, or a sample.")
    outcomes: dict[str, OutcomeAttribution]
    cautions: list[Caution]
    evidence: list[Evidence]
    notes: list[Note]


class Plan(BaseModel):
    scenario: Scenario = Field(description="Can be submitted as it is.")
    edits: list[str] = Field(description="Its edits in words, with their dates and places.")
    policies: list[str] = Field(description="The candidates that it runs.")
    cost: float
    total: Interval = Field(description="The outcome over the window and all regions.")
    effect: Interval
    relative_effect: Interval | None
    cost_per_avoided: CostPerAvoided | None = Field(description="Beyond what free edits do.")
    probability_of_beating_baseline: float
    sentence: str
    figures: dict[str, Figure]
    cautions: list[Caution]
    evidence: list[Evidence]


class LeftOut(BaseModel):
    policy: str
    reason: str


class Recommendation(_Heading):
    question: str
    sentence: str = Field(description="The best plan, or why there is none.")
    outcome: str
    budget: float | None
    baseline: Interval
    plans: list[Plan] = Field(description="Best first. Empty when nothing supported would help.")
    front: list[Plan] = Field(description="By rising cost: plans that no cheaper one matches.")
    left_out: list[LeftOut] = Field(description="Candidates that no plan may use, and why.")
    cautions: list[Caution]
    notes: list[Note]
