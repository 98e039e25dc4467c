"""Briefs: one self-contained page of HTML each, with no script. They only lay out the words."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from app.brief import chart as geometry
from app.brief.fit import scale_for
from model.core.card import Card
from model.core.errors import InvalidInput
from model.core.grid import TimeGrid
from model.core.words import capital, listed, long_date, spaced
from model.decisions.answer import Comparison
from model.reports.figures import in_line
from model.reports.words.question import NO_EDIT
from model.scenarios.answer import Answer, Caution, Evidence
from model.scenarios.data.record import PEOPLE
from model.scenarios.numbers.summary import Shown, Summary

EXPLAINED = 2
"""Policies whose evidence is given in full. The others' grades are listed."""
GRADES = {"none": "No evidence", "weak": "Weak evidence", "good": "Good evidence"}
"""Worst first, the order in which a reader must meet them."""

_templates = Environment(
    loader=PackageLoader("app.brief", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "spaced": spaced,
    "capital": capital,
    "date": long_date,
    "listed": listed,
    "in_line": lambda figure: in_line(vars(figure)),
}
_templates.globals |= {"grades": GRADES, "no_edit": NO_EDIT, "frame": geometry}


def render(answer: Answer, card: Card, outcome: str, per_100k: bool = False) -> str:
    """`outcome` is the one that leads."""
    summary, series = answer.summary[outcome], answer.series[outcome]
    words = _shown(summary, per_100k)
    factor = PEOPLE / summary.per_100k.population if per_100k and summary.per_100k else 1
    axis = geometry.Axis(series.date, TimeGrid(answer.step, series.date[0]), answer.as_of)
    threshold = summary.days_above.threshold if summary.days_above else None
    # A threshold, and the people that figures are per, are those of all the regions covered.
    curves = series.edited_regions if threshold is None and not per_100k else None
    where, curves = "the edited regions" if curves else answer.question.over, curves or series
    paths = {"baseline": curves.baseline, "scenario": curves.scenario}
    # Growth is an epidemiologist's figure, so it is given only beside the R that one asked for.
    hidden = () if summary.reproduction else ("growth_",)
    figures = {name: one for name, one in words.figures.items() if not name.startswith(hidden)}
    course = {
        world: [figures.pop(name) for name in list(figures) if name.endswith(f"_{world}")]
        for world in paths
    }
    return _fitted(
        "brief.html",
        answer=answer,
        card=card,
        outcome=outcome,
        summary=summary,
        words=words,
        others=[
            (other, other.per_100k if per_100k and other.per_100k else other)
            for name, other in answer.summary.items()
            if name != outcome
        ],
        where=where,
        lead=_lead(answer, outcome),
        totals=figures,
        course=course,
        affected=words.most_affected[: len(figures)],
        cautions=_cautions(answer.cautions, outcome),
        evidence=_evidence(answer, card, outcome),
        explained=EXPLAINED,
        paths=geometry.chart(axis, paths, factor, threshold),
        cumulative=geometry.chart(axis, {"effect": curves.cumulative_effect}, factor),
    )


def render_comparison(comparison: Comparison, card: Card, outcome: str, per_100k: bool) -> str:
    summaries = [option.summary[outcome] for option in comparison.options]
    # A caution about every option is said once, and any other under the option that it is about.
    told = [_cautions(option.cautions, outcome) for option in comparison.options]
    shared = [text for text in told[0] if all(text in texts for texts in told)]
    return _fitted(
        "comparison.html",
        answer=comparison,
        card=card,
        outcome=outcome,
        options=[
            (option, summary, _shown(summary, per_100k), [t for t in texts if t not in shared])
            for option, summary, texts in zip(comparison.options, summaries, told, strict=True)
        ],
        cautions=shared,
        differences=[
            one.per_100k if per_100k else one
            for one in comparison.differences
            if one.outcome == outcome
        ],
        bars=geometry.bars([summary.effect for summary in summaries]),
    )


def _fitted(template: str, **values: object) -> str:
    """Set in smaller type as it grows, since no part of a question may be left out."""
    page = _templates.get_template(template)
    return page.render(**values, scale=scale_for(page.render(**values, scale=1)))


def _lead(answer: Answer, outcome: str) -> str:
    """The figure that the sentence gives."""
    if not (answer.question.edits or answer.question.against):
        return "baseline"
    regions, over = answer.regions[outcome], set(answer.over or ())
    pairs = zip(regions.region, regions.edited, strict=True)
    if len({edited for region, edited in pairs if not over or region in over}) == 1:
        return "effect"
    return "average_effect" if answer.summary[outcome].kind == "rate" else "edited_regions"


def _shown(summary: Summary, per_100k: bool) -> Shown:
    if not per_100k:
        return summary
    if summary.per_100k is None:
        why = "is a rate already" if summary.kind == "rate" else "needs every region's population"
        raise InvalidInput(f"This outcome {why}. Leave `per_100k` out.", "per_100k", True)
    return summary.per_100k


def _cautions(cautions: Iterable[Caution], outcome: str) -> list[str]:
    return [one.text for one in cautions if one.outcome in (None, outcome)]


def _evidence(answer: Answer, card: Card, outcome: str) -> list[Evidence]:
    """For one outcome, the worst first, with what the card's study of each policy adds."""
    studies = {
        one.policy: one.sentences for one in card.evaluation.studies if one.outcome == outcome
    }
    found = []
    for one in answer.evidence:
        more = [text for text in studies.get(one.policy, ()) if text not in " ".join(one.reasons)]
        grade = one.grades.get(outcome, one.grade)
        found.append(Evidence(policy=one.policy, grade=grade, reasons=one.reasons + more))
    return sorted(found, key=lambda item: list(GRADES).index(item.grade))
