"""A rollout worker's part in keeping the champions warm."""

from model.reports.assemble import assemble
from workers.background import attempt, repeat
from workers.jobs.worker import Worker
from workers.requests.answers import Inquiry
from workers.requests.warming import PAUSE_SECONDS, Warmer
from workers.tasks.questions import solve
from workers.tasks.residents import forget_models


def keep_warm(worker: Worker) -> None:
    """Today's champions before the first job, and later ones between jobs."""

    def answer(inquiry: Inquiry) -> None:
        with worker.busy:
            assemble(inquiry.resolved, solve(worker.home, inquiry), inquiry.answer_id)

    def forget() -> None:
        forget_models()
        warmer.start_over()

    warmer, worker.forget = Warmer(worker.home, answer), forget
    attempt("warming", warmer.catch_up)
    repeat("warming", warmer.catch_up, PAUSE_SECONDS, worker.stopping)
