"""The shapes of an attribution and of a recommendation."""

from datetime import date

from pydantic import BaseModel, Field

from model.core.card import Grade, Interval
from model.scenarios.answer import Evidence, Note
from model.scenarios.request import Scenario


class Estimate(Interval):
    mean: float = Field(description="Means add up to their total, which medians need not.")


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
    log: Decomposition = Field(
        description="In log ratios, averaged over regions and days with the baseline as weight. "
        "Effects that merely multiply do not interact here."
    )


class Attribution(BaseModel):
    model: str
    dataset: str | None
    system: str | None
    as_of: date
    start: date
    end: date
    regions: list[str]
    exact: bool = Field(description="Whether Shapley shares use every order, or a sample.")
    outcomes: dict[str, OutcomeAttribution]
    evidence: list[Evidence]
    notes: list[Note]


class Plan(BaseModel):
    scenario: Scenario = Field(description="Can be submitted as it is.")
    policies: list[str] = Field(description="The candidates that it runs.")
    cost: float
    total: Interval = Field(description="The outcome over the window and all regions.")
    effect: Interval
    relative_effect: Interval | None
    probability_of_beating_baseline: float
    sentence: str
    evidence: list[Evidence]


class LeftOut(BaseModel):
    policy: str
    reason: str


class Recommendation(BaseModel):
    model: str
    dataset: str | None
    system: str | None
    as_of: date
    start: date
    end: date
    outcome: str
    budget: float | None
    baseline: Interval
    plans: list[Plan] = Field(description="Best first. Empty when nothing supported would help.")
    front: list[Plan] = Field(description="By rising cost: plans that no cheaper one matches.")
    left_out: list[LeftOut] = Field(description="Candidates that no plan may use, and why.")
    notes: list[Note]
