"""The numbers behind an answer's tables, which are computed again when they are not stored."""

from collections.abc import Callable

import orjson
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.exchange.waiting import outcome, start_job
from app.api.problems import refusal
from app.api.service import service_of
from workers.errors import NotFound
from workers.jobs.records import Kind
from workers.requests.answers import Inquiry, get_answer, hubverse_key, stored_answer

TOLERANCE = 0.1
"""Of an interval's width: how far an upgrade may move what a stored model gives."""
ROUNDING = 1e-6
"""Of the baseline, since totals are added up in single precision."""


async def download(
    request: Request,
    inquiry: Inquiry,
    answer_id: str,
    trajectory_key: str,
    kind: Kind,
    reply: Callable[[bytes], Response],
) -> Response:
    """The reply, or a 202 while a job computes. The key is the one stored with the answer."""
    service = service_of(request)

    async def stored(key: str) -> bytes | None:
        name = hubverse_key(key) if kind == "hubverse" else key
        return await run_in_threadpool(service.trajectories.get, name)

    async def compute(kind: Kind) -> Response:
        return await outcome(request, await start_job(request, lambda: inquiry.order(kind)))

    content = await stored(trajectory_key)
    upgraded = content is None and inquiry.trajectory_key != trajectory_key
    if upgraded:
        now = await run_in_threadpool(stored_answer, service.home, inquiry.answer_id)
        if now is None:
            if (waited := await compute("scenario")).status_code == 202:
                return waited
            now = bytes(waited.body)
        _require_agreement(await run_in_threadpool(get_answer, service.home, answer_id), now)
    content = content or await stored(inquiry.trajectory_key)
    if content is None:
        if (waited := await compute(kind)).status_code == 202:
            return waited
        content = await stored(inquiry.trajectory_key)
    if content is None:
        raise refusal(
            "unavailable",
            "Other work pushed these numbers out of the cache before they were read. Ask again. "
            "If it happens often, raise WHATIF_DISK_CACHE_MB.",
        )
    response = await run_in_threadpool(reply, content)
    if upgraded:
        response.headers["Whatif-Recomputed-As"] = inquiry.answer_id
    return response


def _require_agreement(then: bytes, now: bytes) -> None:
    """A table must not tell another story than the answer that it belongs to."""
    today = orjson.loads(now)["summary"]
    for name, summary in orjson.loads(then)["summary"].items():
        for quantity in "baseline", "effect":
            old, new = summary[quantity], today[name][quantity]
            slack = TOLERANCE * (old["upper"] - old["lower"])
            slack += ROUNDING * abs(summary["baseline"]["median"])
            if abs(new["median"] - old["median"]) > slack:
                raise NotFound(
                    "These numbers are no longer stored, and this release computes others than "
                    "the answer's. Submit its `request` again."
                )
