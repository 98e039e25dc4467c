"""What a user should know about a dataset before training on it."""

from collections.abc import Iterator

import numpy as np

from model.core.panel import Panel
from model.core.words import spaced
from model.ingest.checks.series_notes import series_notes
from model.ingest.checks.total_regions import total_regions
from model.ingest.common.frames import labels
from model.ingest.common.note import LISTED, Note, about, first_few, listing
from model.ingest.dataset import Dataset
from model.ingest.meaning.kinds import counts_people, named_kind

_OTHERWISE = " If that is wrong for an outcome, say so with the option `kinds`."
_TREATED = {
    "count": "Columns read as counts, which are summed over time and regions: {}." + _OTHERWISE,
    "stock": "Columns read as stocks, which are averaged over time: {}." + _OTHERWISE,
    "rate": "Columns read as rates, which are averaged over time and regions: {}." + _OTHERWISE,
    None: "The data does not show whether these are counts, stocks or rates: {}. To use one as an "
    "outcome, say which it is with the option `kinds`.",
}


def notes(dataset: Dataset) -> list[Note]:
    panel, regions = dataset.panel, labels(dataset.regions)
    return [
        *_meaning(dataset),
        *dataset.reading_notes,
        *(note for column in panel.columns for note in series_notes(dataset, column, regions)),
        *_policies(panel),
        *_flows(panel, regions),
        *_sizes(dataset, regions),
    ]


def _meaning(dataset: Dataset) -> Iterator[Note]:
    for column in dataset.running_totals:
        yield Note(
            kind="cumulative",
            message=f"{column} looks cumulative: it hardly ever falls. It cannot be an outcome "
            "until the option `cumulative` says that it is a running total, or `not_cumulative` "
            "that it is not.",
            column=column,
        )
    yield from _kinds(dataset)
    if dataset.grid.by_month:
        yield Note(
            kind="steps",
            message=f"Each row was read as a {dataset.step}, so the first runs from "
            f"{dataset.begins} to {dataset.first}. Answers date a {dataset.step} by its last day.",
        )
    if dataset.step == "week":
        chosen = dataset.options.week_dated_by
        other = "first_day" if chosen == "last_day" else "last_day"
        yield Note(
            kind="weeks",
            message=f"The first week is {dataset.begins} to {dataset.first}, and answers date a "
            f"week by its last day. If your rows are dated by the week's {spaced(other)}, "
            f"set the option `week_dated_by` to {other}.",
        )


def _kinds(dataset: Dataset) -> Iterator[Note]:
    declared = {*dataset.options.kinds, *dataset.options.cumulative}
    undeclared = [c for c in dataset.columns if c not in declared]
    kinds = {c: dataset.kinds.get(c) for c in undeclared if named_kind(c) != "count"}
    for kind, treated in _TREATED.items():
        if columns := [column for column in kinds if kinds[column] == kind]:
            yield Note(kind="kinds", message=treated.format(listing(columns, shown=12)))


def _policies(panel: Panel) -> Iterator[Note]:
    calendar = panel.calendar
    switches = (calendar[1:] != calendar[:-1]).any(axis=(0, 1))
    if not panel.policies:
        yield Note(kind="never_switches", message="There are no policies to learn about.")
    for policy in np.flatnonzero(~switches):
        name = panel.policies[policy]
        message = f"{name} never switches on or off in any region, so its effect cannot be learnt."
        yield Note(kind="never_switches", message=message, policies=(name,))

    groups: dict[bytes, list[str]] = {}
    for policy in np.flatnonzero(switches):
        days_on = np.packbits(calendar[..., policy] > 0).tobytes()
        groups.setdefault(days_on, []).append(panel.policies[policy])
    for names in groups.values():
        if len(names) > 1:
            message = (
                f"{listing(names, shown=LISTED)} always come together, "
                "so only their joint effect can be learnt."
            )
            yield Note(kind="always_together", message=message, policies=tuple(names))


def _flows(panel: Panel, regions: list[str]) -> Iterator[Note]:
    flows = panel.flows
    alone = np.ones(len(regions), bool)
    alone[flows.origin] = alone[flows.destination] = False
    if alone.all():
        if max(1, len(set(panel.systems or ()))) < len(regions):
            yield about(
                "no_flows",
                regions,
                "There are no flows between {}, so these regions do not interact.",
            )
    elif alone.any():
        lone = [regions[r] for r in np.flatnonzero(alone)]
        yield about("no_flows", lone, "No flows to or from {}, so no effect spills over there.")
    if flows.dated and len(without := np.flatnonzero(np.isnan(flows.weight[:, 0]))):
        dates = [panel.date_of(step) for step in without.tolist()]
        yield Note(
            kind="partial_flows",
            message=f"Flows cover {panel.steps - len(dates):,} of {panel.steps:,} dates. There are "
            f"none on {listing([str(day) for day in dates], shown=3)}.",
            dates=first_few(dates),
        )


def _sizes(dataset: Dataset, regions: list[str]) -> Iterator[Note]:
    panel = dataset.panel
    unknown = [regions[r] for r in np.flatnonzero(np.isnan(panel.population))]
    if unknown and (len(unknown) < len(regions) or not panel.systems):
        message = "No population for {}, so counts there are not capped."
        if "rate" in panel.kinds.values():
            message = "No population for {}, so in the average of a rate all regions count alike."
        if "population" in panel.columns:
            message += " Give it in the regions table: one that changes over time is a covariate."
        yield about("no_population", unknown, message)
    for column in filter(counts_people, panel.columns):
        total = np.nansum(panel.series([column]), axis=(0, 2))
        small = [regions[r] for r in np.flatnonzero(total > 3 * panel.population)]
        if small and panel.kinds.get(column) == "count" and column not in panel.running_totals:
            yield about(
                "small_population",
                small,
                "Counts of people add up to over three times the population in {}. If that is in "
                "thousands, give it in persons, or forecasts will be capped far too low.",
            )
            break
    if totals := [regions[at] for at in total_regions(dataset).regions]:
        message = "{} has as many as other regions together. If it is their total, leave it out."
        yield about("total_region", totals, message)
