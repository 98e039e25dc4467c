"""The tasks of the training workers."""

import shutil

from model.core.card import Comparison
from model.core.errors import CorruptFile
from model.training import checkpoint
from model.training.evaluate import evaluate
from model.training.train import train
from workers.catalog.tables import models
from workers.catalog.versions import next_version, ref_of, stored_name
from workers.jobs.worker import Work
from workers.requests.trainings import EvaluationRequest, TrainingRequest
from workers.store.audit import record
from workers.store.datasets import load_dataset
from workers.store.models import champion_version, find_champion, insert_model, set_champion
from workers.tasks.residents import load_model, within_memory


def train_model(work: Work) -> None:
    home, request = work.home, TrainingRequest.model_validate(work.lease.request["options"])
    name, resume_dir = str(request.name), home.files.checkpoints / work.lease.id
    rival, champion = find_champion(home, name), None
    if rival:
        try:
            champion = load_model(home.files.models / rival.folder, rival.digest, ref_of(rival))
        except CorruptFile:
            # Training afresh is the way out of a damaged champion, so it must not need one.
            if request.warm:
                raise
    trained = within_memory(
        lambda: train(
            load_dataset(home, work.lease.request["folder"]).panel,
            request.training,
            champion=champion,
            warm=request.warm,
            report=work.report,
            resume_dir=resume_dir,
        )
    )
    with home.files.draft() as draft:
        checkpoint.save(trained, draft)
        with home.catalog.change() as db:
            name = stored_name(db, models, name)
            version, reigning = next_version(db, models, name), champion_version(db, name)
            compared = rival.version if rival else None
            promoted, reason = _verdict(trained.card.comparison, compared, reigning)
            result = {"model": f"{name}@{version}", "dataset": request.dataset}
            # First, so that a worker that has lost the job leaves no files behind.
            work.lease.succeed(db, result | {"champion": promoted, "reason": reason})
            insert_model(home, db, name, draft, trained.card, request.dataset)
            record(db, "training", f"{name}@{version}", f"It was trained on {request.dataset}.")
            if promoted:
                set_champion(home, db, name, version)
    shutil.rmtree(resume_dir, ignore_errors=True)


def evaluate_training(work: Work) -> None:
    request = EvaluationRequest.model_validate(work.lease.request["options"])
    panel = load_dataset(work.home, work.lease.request["folder"]).panel
    evaluation = within_memory(
        lambda: evaluate(panel, request.training, request.evaluation, work.report)
    )
    work.succeed({"dataset": request.dataset, **evaluation.model_dump(mode="json")})


def _verdict(
    comparison: Comparison | None, compared: int | None, reigning: int | None
) -> tuple[bool, str]:
    """Whether the new version becomes the champion, and why."""
    if reigning is None:
        return True, "It is the first version."
    if reigning != compared:
        return False, "The champion changed during the training. Promote this version if you wish."
    if comparison is None:
        return False, "It could not be compared with the champion. Promote it if you wish."
    return comparison.no_worse, comparison.reason
