"""The tasks that answer one question."""

import time
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from model.core.options import Progress
from model.decisions.attribution import attribute
from model.decisions.comparison import compare
from model.decisions.recommendation import recommend
from model.decisions.request import AttributionRequest, ComparisonRequest, RecommendationRequest
from model.reports.assemble import assemble
from model.reports.export import encode
from model.reports.tables import hubverse
from model.scenarios.request import Question, Scenario
from model.scenarios.trajectories import Trajectories, compute
from workers.jobs.worker import Work
from workers.requests.answers import Inquiry, hubverse_key, insert_answer
from workers.requests.pins import Pin
from workers.store.home import Home
from workers.tasks.residents import resident, within_memory

TURN_SECONDS = 0.1
"""How long slower work may keep a waiting scenario from its worker."""


def answer_scenario(work: Work) -> None:
    inquiry, store = _inquiry(work), work.worker.trajectories
    if content := store.get(inquiry.trajectory_key):
        trajectories = Trajectories.from_bytes(content)
    else:
        trajectories = solve(work.home, inquiry)
        content = trajectories.to_bytes()
    body = assemble(inquiry.resolved, trajectories, inquiry.answer_id)
    # Also after a hit, since the cache can outlast a pruned file.
    store.put(inquiry.trajectory_key, content)
    with work.home.catalog.write() as db:
        work.lease.succeed(db, {"id": inquiry.answer_id})
        insert_answer(work.home, db, inquiry, body)


def solve(home: Home, inquiry: Inquiry) -> Trajectories:
    return within_memory(lambda: compute(inquiry.resolved, resident(home, inquiry.pin).forecaster))


def export_hubverse(work: Work) -> None:
    inquiry = _inquiry(work)
    frame = within_memory(
        lambda: hubverse.quantiles(inquiry.resolved, resident(work.home, inquiry.pin).forecaster)
    )
    work.worker.trajectories.put(hubverse_key(inquiry.trajectory_key), encode(frame, "parquet"))
    work.succeed({"answer": inquiry.answer_id})


def answer_comparison(work: Work) -> None:
    _decide(work, ComparisonRequest, compare, id=work.lease.id)


def answer_attribution(work: Work) -> None:
    _decide(work, AttributionRequest, attribute)


def answer_recommendation(work: Work) -> None:
    _decide(work, RecommendationRequest, recommend)


def _inquiry(work: Work) -> Inquiry:
    pin = Pin(**work.lease.request["pin"])
    card = within_memory(lambda: resident(work.home, pin).card)
    return Inquiry.of(work.home, pin, card, Scenario.model_validate(work.lease.request["question"]))


def _decide(
    work: Work, kind: type[Question], decide: Callable[..., BaseModel], **more: str
) -> None:
    pin = Pin(**work.lease.request["pin"])
    question: Any = kind.model_validate(work.lease.request["question"])
    turn_began = time.monotonic()

    def report(progress: Progress) -> None:
        nonlocal turn_began
        work.report(progress)
        if time.monotonic() - turn_began > TURN_SECONDS:
            work.worker.give_way(work.lease, TURN_SECONDS)
            turn_began = time.monotonic()

    result = within_memory(
        lambda: decide(question, pin.panel(work.home), resident(work.home, pin), report)
    )
    work.succeed(result.model_dump(mode="json") | more)
