"""Accepting a batch: its scenarios are stored, and dealt out to chunks."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

from msgspec.json import encode
from pydantic import BaseModel, Field, SkipValidation, model_validator
from sqlalchemy import Connection, func, select

from model.core.errors import InvalidInput
from model.core.strict import Strict
from model.scenarios.calendar.sweep import Swept
from model.scenarios.limits import MAX_BATCH
from model.scenarios.request import Scenario, Sweep
from workers.catalog.tables import batch_items, batches, jobs
from workers.errors import Failure, NotFound, QueueFull
from workers.jobs.presence import live_workers
from workers.jobs.records import UNFINISHED
from workers.jobs.selection import owned_by
from workers.jobs.submit import Order
from workers.requests.batches.reading import names_in
from workers.requests.pins import Pin, pin_versions
from workers.store.home import Home

MAX_MODELS = 100
BLOCK = 64
"""Listed scenarios are stored so many to a row."""
MIN_CHUNK = 8
"""Scenarios. Fewer are not worth a row of their own."""
CHUNKS = 8
"""At least, and two for each worker. More would only keep later batches waiting."""

Listed = tuple[Any, int | str]
"""A scenario as it came, and the index of its pin or the reason why it has none."""


class BatchRequest(Strict):
    """Either `scenarios`, or a `base` and a `sweep`."""

    # Its scenarios are still text, as `read_batch` leaves them.
    scenarios: list[SkipValidation[Scenario]] | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_BATCH,
        description="A bad one is reported in the results, by its index.",
    )
    base: Scenario | None = None
    sweep: Sweep | None = None

    @model_validator(mode="after")
    def _is_a_list_or_a_sweep(self) -> Self:
        given = (self.scenarios is not None, self.base is not None, self.sweep is not None)
        if given not in ((True, False, False), (False, True, True)):
            raise ValueError("Give either `scenarios`, or both `base` and `sweep`.")
        return self


class Chunk(BaseModel):
    """A chunk's request: the scenarios from `next` up to `stop` that it has still to run."""

    next: int
    stop: int
    pace: int = 2
    """How many to run in its next turn."""
    pins: list[Pin]
    base: Scenario | None = None
    sweep: Sweep | None = None


def order_batch(home: Home, request: BatchRequest, owner: str | None) -> Order:
    blocks: list[bytes] = []
    labels: dict[str, str] = {}
    if request.base and request.sweep:
        pin, card = pin_versions(home, request.base.model, request.base.dataset)
        base = pin.apply(request.base)
        swept = Swept(base, request.sweep, pin.panel(home), card)
        labels = {name: kind.__name__ for name, kind in swept.columns.items()}
        whole = Chunk(next=0, stop=len(swept), pins=[pin], base=base, sweep=request.sweep)
    else:
        pins, items = _pin_each(home, request.scenarios or [])
        whole = Chunk(next=0, stop=len(items), pins=pins)
        blocks = [encode(items[first : first + BLOCK]) for first in range(0, len(items), BLOCK)]
    _require_room(home, whole.stop, owner)
    count = min(-(-whole.stop // MIN_CHUNK), max(CHUNKS, 2 * len(live_workers(home, "rollout"))))
    bounds = pairwise(whole.stop * i // count for i in range(count + 1))
    chunks = [whole.model_dump(mode="json") | {"next": a, "stop": b} for a, b in bounds]

    def store(db: Connection, batch: str) -> list[dict[str, Any]]:
        db.execute(batches.insert().values(id=batch, total=whole.stop, labels=labels))
        if blocks:
            rows = [{"batch": batch, "block": i, "content": text} for i, text in enumerate(blocks)]
            db.execute(batch_items.insert(), rows)
        return chunks

    subject = ", ".join(sorted({pin.model for pin in whole.pins}))
    uses = [folder for pin in whole.pins for folder in pin.folders]
    return Order("batch", subject, {}, uses, chunks=store)


def listed(home: Home, batch: str, indices: range) -> list[Listed]:
    """Some scenarios of a batch that came as a list."""
    first, last = indices[0] // BLOCK, indices[-1] // BLOCK
    query = select(batch_items.c.content).order_by(batch_items.c.block)
    query = query.where(batch_items.c.batch == batch, batch_items.c.block.between(first, last))
    items = [item for row in home.catalog.rows(query) for item in json.loads(row.content)]
    return [items[index - first * BLOCK] for index in indices]


def _pin_each(home: Home, scenarios: Sequence[Any]) -> tuple[list[Pin], list[Listed]]:
    pins: list[Pin] = []
    found: dict[tuple[str, str | None], int | str] = {}
    items = []
    for given in scenarios:
        names = names_in(given)
        if names not in found:
            if len(found) == MAX_MODELS:
                message = f"A batch may name at most {MAX_MODELS} models. Split it."
                raise InvalidInput(message, "scenarios")
            try:
                pins.append(pin_versions(home, *names)[0])
                found[names] = len(pins) - 1
            except (NotFound, InvalidInput) as error:
                found[names] = Failure.of(error).detail
        items.append((given, found[names]))
    return pins, items


def _require_room(home: Home, count: int, owner: str | None) -> None:
    left = select(func.sum(batches.c.total - batches.c.done))
    left = left.join_from(jobs, batches, jobs.c.id == batches.c.id).where(
        UNFINISHED, owned_by(owner)
    )
    waiting, limit = home.catalog.rows(left)[0][0] or 0, home.settings.max_queued_scenarios
    if waiting + count > limit:
        raise QueueFull(
            f"{waiting:,} of your scenarios are waiting, and {count:,} more would pass the "
            f"limit of {limit:,}. Retry when a batch has ended, or cancel one."
        )
