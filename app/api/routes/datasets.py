"""Storing datasets, and reading what is in them."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.exchange.contents import Contents, Observed, contents, observed
from app.api.exchange.forms import CheckedTables, NamedTables, Tables, documented, read_form
from app.api.middleware.access import OPERATORS
from app.api.service import TheHome
from workers.catalog.versions import Name
from workers.store import datasets
from workers.store.datasets import (
    DatasetVersion,
    Findings,
    describe_dataset,
    find_dataset,
    load_dataset,
)
from workers.store.home import Home
from workers.store.uploads import Preview, Stored, Upload

router = APIRouter(prefix="/v1/datasets", tags=["Datasets"])

Result = TypeVar("Result")
Ref = Annotated[str, Path(description="`name` for the newest, or `name@N`.", examples=["demo"])]
System = Annotated[str | None, Query(description="In a cohort. Default: the first.")]


_UNCHANGED: dict[int | str, dict[str, Any]] = {
    200: {"model": Stored, "description": "The newest version already holds all this."}
}


@router.post(
    "",
    status_code=201,
    responses=_UNCHANGED,
    dependencies=OPERATORS,
    openapi_extra=documented(NamedTables),
)
async def add_dataset(request: Request, response: Response, home: TheHome) -> Stored:
    """Store a whole dataset, as the next version if the name exists. A failure stores nothing.

    One that lacks most of the newest version's period or regions is refused, unless `replace`
    names the observations.
    """
    async with read_form(request, NamedTables) as form:
        return _created(response, await _with_files(home, form, form.name, False, Upload.store))


@router.post("/check", dependencies=OPERATORS, openapi_extra=documented(CheckedTables))
async def check_dataset(request: Request, home: TheHome) -> Findings:
    """Read the files as an upload would, and store nothing."""
    async with read_form(request, CheckedTables) as form:
        return await _with_files(home, form, form.name, form.append, Upload.check)


@router.post("/preview", dependencies=OPERATORS, openapi_extra=documented(CheckedTables))
async def preview_files(request: Request, home: TheHome) -> Preview:
    """The files' sheets and first rows, guesses at their columns, and all that is still wrong."""
    async with read_form(request, CheckedTables) as form:
        return await _with_files(home, form, form.name, form.append, Upload.preview)


@router.post(
    "/{name}/versions",
    status_code=201,
    responses=_UNCHANGED,
    dependencies=OPERATORS,
    openapi_extra=documented(Tables),
)
async def append_rows(
    request: Request,
    response: Response,
    home: TheHome,
    name: Annotated[Name, Path(examples=["demo"])],
) -> Stored:
    """The next version: the newest one, with these new or revised rows."""
    async with read_form(request, Tables) as form:
        return _created(response, await _with_files(home, form, name, True, Upload.store))


@router.get("")
def list_datasets(home: TheHome) -> list[DatasetVersion]:
    """Every version of every dataset."""
    return datasets.list_datasets(home)


@router.get("/{ref}")
def read_contents(home: TheHome, ref: Ref, system: System = None) -> Contents:
    """A version with its regions and its policy calendar."""
    row = find_dataset(home, ref)
    return contents(describe_dataset(row), load_dataset(home, row.folder), system)


@router.get("/{ref}/series")
def read_series(
    home: TheHome,
    ref: Ref,
    region: Annotated[list[str], Query(default_factory=list, description="Default: all.")],
    system: System = None,
) -> Observed:
    """What was observed, over regions or groups. Repeat `region` to choose several."""
    return observed(load_dataset(home, find_dataset(home, ref).folder), system, region)


def _created(response: Response, stored: Stored) -> Stored:
    response.status_code = 200 if stored.unchanged else 201
    return stored


async def _with_files(
    home: Home, form: Tables, name: str | None, appending: bool, use: Callable[[Upload], Result]
) -> Result:
    def work() -> Result:
        with form.saved(home) as files:
            return use(Upload(home, files, form.options, name, appending))

    return await run_in_threadpool(work)
