"""One turn of a batch's chunk: as many scenarios as fit in a moment, then back to the queue."""

import time
from collections.abc import Iterator, Mapping

import orjson
from pydantic import ValidationError

from model.core.errors import InvalidInput, WhatifError
from model.reports.tables.rows import Row, totals
from model.scenarios.calendar.sweep import Swept
from model.scenarios.request import Scenario
from model.scenarios.resolve import resolve
from workers.errors import Failure
from workers.jobs.worker import Work
from workers.logs import log
from workers.requests.batches.orders import Chunk, Listed, listed
from workers.requests.batches.results import record
from workers.requests.pins import Pin
from workers.store.home import Home
from workers.tasks.questions import TURN_SECONDS
from workers.tasks.residents import resident, within_memory
from workers.validation import explain

MAX_PACE = 4096

Rows = list[Row]
Item = tuple[Pin, Scenario] | WhatifError


def run_chunk(work: Work) -> None:
    began, lease = time.monotonic(), work.lease
    batch, chunk = str(lease.parent), Chunk.model_validate(lease.request)
    # Once a worker has died here, scenarios go one at a time, so that the one at fault is found.
    indices = range(chunk.next, min(chunk.stop, chunk.next + (1 if lease.crashes else chunk.pace)))
    items, labels = _items(work.home, batch, chunk, indices)
    if lease.crashes >= work.home.settings.max_crashes:
        items = {chunk.next: WhatifError("Its worker died each time that it was run.")}
    lines, failed = {}, 0
    for index, model, rows in _run(work.home, items):
        lines[index] = _lines({"index": index, "model": model, **labels.get(index, {})}, rows)
        failed += "error" in rows[0]

    fitting = int(len(indices) * TURN_SECONDS / (time.monotonic() - began))
    rest = {"next": indices.stop, "pace": max(1, min(fitting, 4 * len(indices), MAX_PACE))}
    with work.home.catalog.write() as db:
        if indices.stop < chunk.stop:
            lease.requeue(db, request=lease.request | rest, crashes=min(lease.crashes, 1))
        else:
            lease.succeed(db, {})
        record(db, batch, lines, failed)


def _items(
    home: Home, batch: str, chunk: Chunk, indices: range
) -> tuple[dict[int, Item], dict[int, Mapping[str, object]]]:
    if chunk.base and chunk.sweep:
        pin = chunk.pins[0]
        swept = Swept(chunk.base, chunk.sweep, pin.panel(home), resident(home, pin).card)
        return {i: (pin, swept[i]) for i in indices}, {i: swept.labels(i) for i in indices}
    items = zip(indices, listed(home, batch, indices), strict=True)
    return {index: _parse(item, chunk.pins) for index, item in items}, {}


def _parse(item: Listed, pins: list[Pin]) -> Item:
    given, found = item
    try:
        scenario = Scenario.model_validate(given)
    except ValidationError as error:
        return explain(error.errors())
    if isinstance(found, str):
        return InvalidInput(found)
    return pins[found], pins[found].apply(scenario)


def _run(home: Home, items: Mapping[int, Item]) -> Iterator[tuple[int, str | None, Rows]]:
    """Each scenario's index, model and rows, in any order."""
    by_pin: dict[Pin, dict[int, Scenario]] = {}
    for index, item in items.items():
        if isinstance(item, WhatifError):
            yield index, None, _error(item)
        else:
            by_pin.setdefault(item[0], {})[index] = item[1]
    for pin, scenarios in by_pin.items():
        for index, rows in zip(scenarios, _bisect(home, pin, [*scenarios.values()]), strict=True):
            yield index, pin.model, rows


def _bisect(home: Home, pin: Pin, scenarios: list[Scenario]) -> list[Rows]:
    """Halve a group that fails, until it fits in memory or the scenario at fault stands alone."""
    try:
        return within_memory(lambda: _totals(home, pin, scenarios))
    except Exception as error:
        if len(scenarios) == 1:
            return [_error(error)]
    half = len(scenarios) // 2
    return _bisect(home, pin, scenarios[:half]) + _bisect(home, pin, scenarios[half:])


def _totals(home: Home, pin: Pin, scenarios: list[Scenario]) -> list[Rows]:
    trained, panel = resident(home, pin), pin.panel(home)
    results: dict[int, Rows] = {}
    resolved = {}
    for place, scenario in enumerate(scenarios):
        try:
            resolved[place] = resolve(scenario, panel, trained.card)
        except InvalidInput as error:
            results[place] = _error(error)
    for place, rows in zip(resolved, totals([*resolved.values()], trained.forecaster), strict=True):
        results[place] = _error(rows) if isinstance(rows, Exception) else rows
    return [results[place] for place in range(len(scenarios))]


def _error(error: Exception) -> Rows:
    failure = Failure.of(error)
    if failure.code == "internal":
        log.error("scenario failed", exc_info=error)
    return [{"error": failure.detail}]


def _lines(about: dict[str, object], rows: Rows) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return b"".join(orjson.dumps({**about, **row}, option=options) for row in rows)
