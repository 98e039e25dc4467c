"""One outcome's numbers as the figures that a reader is shown."""

from collections.abc import Iterator
from datetime import date
from math import expm1, isnan
from typing import Any

import numpy as np

from model.core.words import capital, duration, step_name
from model.reports.figures import (
    Bounds,
    Figure,
    amount,
    chance,
    exact,
    figure,
    percent,
    scaled,
    shown,
    stated,
)
from model.reports.words.sentence import Numbers, Telling
from model.scenarios.numbers.draws import BOUNDS

Figures = Iterator[tuple[str, Figure]]

AFFECTED = 12
"""Regions listed: as many as a screen shows beside a map."""

_WORLDS = ("baseline", "scenario")


def summary_words(
    telling: Telling, numbers: Numbers, regions: Numbers, cost: Bounds | None
) -> dict[str, Any]:
    """A `summary.Shown`. `regions` is the outcome's `answer.RegionTotals`."""
    figures = [*_totals(telling, numbers), *_peaks(telling, numbers), *_growth(numbers)]
    if cost:
        figures += _costs(telling, cost, numbers.get("cost_per_avoided"))
    return {
        "sentence": telling.sentence(numbers),
        "unit": f"{'Total' if telling.outcome.kind == 'count' else 'Average'} {telling.things}",
        "figures": dict(figures),
        "most_affected": _most_affected(telling, regions),
    }


def _totals(telling: Telling, numbers: Numbers) -> Figures:
    factor, effect = telling.factor(telling.over), numbers["effect"]
    whole = " overall" if telling.resolved.is_partial else ""
    for name in _WORLDS:
        yield name, shown(capital(name) + whole, scaled(numbers[name], factor), amount)
    yield "effect", shown(f"Effect{whole}", scaled(effect, factor))
    if telling.has_percent and (share := numbers["relative_effect"]):
        yield "relative_effect", shown(f"Change{whole}", share, percent)
    if telling.resolved.is_partial and telling.outcome.kind != "rate":
        others = telling.over[~telling.resolved.edited[telling.over]]
        for name, label, where in (
            ("edited_regions", "Effect in edited regions", telling.edited),
            ("spillover", "Spillover to other regions", others),
        ):
            yield name, shown(label, scaled(numbers[name], telling.factor(where)))
    if telling.outcome.kind == "rate" and (average := numbers.get("average_effect")):
        yield "average_effect", shown("Average effect in edited regions", average)
    if whole and telling.has_percent and (share := numbers.get("relative_in_edited")):
        # Unlike a rate's average effect, just above it, this counts the steps before a change.
        when = " over the whole period" if telling.outcome.kind == "rate" else ""
        yield "relative_in_edited", shown(f"Change in edited regions{when}", share, percent)
    if effect["lower"] < effect["upper"]:
        odds = chance(numbers["probability_of_decrease"])
        yield "probability_of_decrease", stated("Chance that the scenario is lower", odds)
    if readings := numbers.get("readings"):
        yield (
            "timing",
            shown(
                "Effect from comparing early and late regions", scaled(readings["timing"], factor)
            ),
        )
        credited = scaled(readings["credited"], factor)
        yield "credited", shown("Effect if the policies caused the shared change", credited)


def _peaks(telling: Telling, numbers: Numbers) -> Figures:
    resolved, factor = telling.resolved, telling.factor(telling.over)
    grid, above = resolved.record.grid, numbers.get("days_above")
    if (peak := numbers.get("peak")) and (above or resolved.card.dynamics == "contagion"):
        each = f" per {grid.step}" if telling.outcome.kind == "count" else ""
        for name in _WORLDS:
            day: date = peak[f"{name}_date"]["median"]
            step = grid.step_of(day)
            when = step_name(grid, step) if grid.by_month else f"{_short(day)} {day.year}"
            if step >= resolved.window.end - resolved.record.week // 2:
                when = "at the end"
            label = f"{capital(name)} peak{each} ({when})"
            yield f"peak_{name}", shown(label, scaled(peak[name], factor), amount)
    if above:
        level = (amount if telling.per_people else exact)(above["threshold"] * factor)
        for name in _WORLDS:
            label = f"{capital(name)}: time above {level}"
            yield f"days_above_{name}", shown(label, above[name], lambda n: duration(grid, n))
        for name in _WORLDS:
            share = above[f"probability_{name}"]
            # What was observed is no matter of chance.
            is_past = resolved.window.end <= resolved.record.as_of and not resolved.against
            facts = {0: "not passed", 1: "passed"} if is_past and name == "baseline" else {}
            odds = facts.get(share, chance(share))
            label = f"{capital(name)}: chance of passing {level}"
            yield f"probability_above_{name}", stated(label, odds)


def _growth(numbers: Numbers) -> Figures:
    if growth := numbers.get("growth"):
        days = f"{_short(growth['start'])} to {_short(growth['end'])}"
        for name in _WORLDS:
            label = f"{capital(name)} daily growth ({days})"
            yield f"growth_{name}", shown(label, growth[name], lambda rate: percent(expm1(rate)))
        if reproduction := numbers.get("reproduction"):
            for name in _WORLDS:
                label = f"{capital(name)} R ({days})"
                yield f"reproduction_{name}", shown(label, reproduction[name], "{:.2f}".format)


def _short(day: date) -> str:
    return f"{day.day} {day:%b}"


def _costs(telling: Telling, cost: Bounds, per_avoided: Numbers | None) -> Figures:
    yield "cost", shown("Extra cost", cost, amount)
    if per_avoided:
        label = "Saved per extra {}" if cost["median"] < 0 else "Cost per {} avoided"
        yield "cost_per_avoided", unit_cost(label, telling, per_avoided)


def unit_cost(label: str, telling: Telling, bounds: Numbers) -> Figure:
    """`label` has a place for the name of one unit of the outcome."""
    outcome, things = telling.outcome, telling.name
    average = "" if outcome.kind == "count" else "average "
    is_plural = outcome.kind == "count" and things.endswith("s")
    label = label.format(things[:-1] if is_plural else f"unit of {average}{things}")
    if bounds["upper"] is not None:
        return shown(label, bounds, figure)
    return stated(label, figure(bounds["median"])) | {"range": f"{figure(bounds['lower'])} or more"}


def _most_affected(telling: Telling, regions: Numbers) -> list[dict[str, Any]]:
    record, over = telling.resolved.record, telling.resolved.scope.over.flags
    effect, relative = (
        np.array([regions[name][bound] for bound in BOUNDS], np.float64)
        for name in ("effect", "relative_effect")
    )
    size = abs(effect[0]) * over
    if telling.per_people:
        np.divide(size, record.population, out=size, where=over)
    most = np.argsort(-size, kind="stable")[: min(AFFECTED, np.count_nonzero(size))].tolist()
    found = []
    for place, sizes, shares in zip(
        most, effect[:, most].T.tolist(), relative[:, most].T.tolist(), strict=True
    ):
        region, factor = record.regions.names[place], telling.factor(place)
        effects = dict(zip(BOUNDS, [size * factor for size in sizes], strict=True))
        change = dict(zip(BOUNDS, shares, strict=True))
        has_change = telling.has_percent and not isnan(shares[0])
        found.append(
            {
                "region": region,
                "name": record.label(region),
                "edited": bool(regions["edited"][place]),
                "effect": shown("Effect", effects),
                "relative_effect": shown("Change", change, percent) if has_change else None,
            }
        )
    return found
