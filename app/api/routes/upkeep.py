"""Deleting datasets and models, and the record of who did what."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from app.api.exchange.paging import Limit, Offset
from app.api.middleware.access import OPERATORS
from app.api.service import TheHome
from workers.catalog.tables import datasets, models
from workers.store.audit import Action, Event, Printable, list_events
from workers.upkeep.deletion import Deletion, delete

router = APIRouter(prefix="/v1", dependencies=OPERATORS)

Ref = Annotated[str, Path(description="`name@N` for one version, or `name` for all of them.")]
DryRun = Annotated[bool, Query(description="Only show what would go.")]


@router.delete("/datasets/{ref}", tags=["Datasets"])
def delete_dataset(
    home: TheHome,
    ref: Ref,
    dry_run: DryRun = False,
    cascade: Annotated[bool, Query(description="Also the models that were trained on it.")] = False,
) -> Deletion:
    """Delete it for good, with the answers and jobs that rest on it."""
    return delete(home, datasets, ref, dry_run=dry_run, cascade=cascade)


@router.delete("/models/{ref}", tags=["Models"])
def delete_model(home: TheHome, ref: Ref, dry_run: DryRun = False) -> Deletion:
    """Delete it for good, with its answers and jobs. A champion is succeeded by the one before."""
    return delete(home, models, ref, dry_run=dry_run)


@router.get("/audit", tags=["Status"])
def read_audit(
    home: TheHome,
    action: Annotated[list[Action], Query(default_factory=list)],
    subject: Annotated[Printable | None, Query(description="A name, or `name@N`.")] = None,
    caller: Annotated[Printable | None, Query(description="A key or a local account.")] = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> list[Event]:
    """Uploads, trainings, imports, promotions, deletions and keys, newest first."""
    return list_events(home, action, subject, caller, offset, limit)
