"""The brief: one self-contained page of HTML, with no script."""

from collections.abc import Mapping
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from app.brief import chart as geometry
from app.brief.cautions import cautions
from app.brief.words import describe, figure, spaced
from model.core.card import Card, Interval
from model.core.words import listed, long_date
from model.scenarios.answer import Answer, RegionTotals

REGIONS = 6
GRADES = {"none": "No evidence", "weak": "Weak evidence", "good": "Good evidence"}
"""Worst first, the order in which a reader must meet them."""

_templates = Environment(
    loader=PackageLoader("app.brief", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"figure": figure, "spaced": spaced, "date": long_date, "listed": listed}


@dataclass(frozen=True)
class Affected:
    name: str
    edited: bool
    effect: Interval
    relative: float | None


def render(answer: Answer, card: Card, names: Mapping[str, str], outcome: str) -> str:
    """`names` holds the full names of regions, and `outcome` is the one that leads."""
    series, regions = answer.series[outcome], answer.regions[outcome]
    paths = {"baseline": series.baseline, "scenario": series.scenario}
    return _templates.get_template("brief.html").render(
        answer=answer,
        card=card,
        outcome=outcome,
        summary=answer.summary[outcome],
        edits=[describe(edit, names) for edit in answer.request.edits],
        evidence=sorted(answer.evidence, key=lambda item: list(GRADES).index(item.grade)),
        grades=GRADES,
        affected=_most_affected(regions, names),
        has_spillover=any(regions.edited) and not all(regions.edited),
        cautions=list(cautions(answer, outcome)),
        paths=geometry.chart(series.date, paths, answer.as_of),
        cumulative=geometry.chart(series.date, {"effect": series.cumulative_effect}, answer.as_of),
        frame=geometry,
    )


def _most_affected(regions: RegionTotals, names: Mapping[str, str]) -> list[Affected]:
    effect = regions.effect
    moved = [index for index, median in enumerate(effect.median) if median]
    return [
        Affected(
            names.get(regions.region[i], regions.region[i]),
            regions.edited[i],
            Interval(median=effect.median[i], lower=effect.lower[i], upper=effect.upper[i]),
            regions.relative_effect.median[i],
        )
        for i in sorted(moved, key=lambda index: -abs(effect.median[index]))[:REGIONS]
    ]
