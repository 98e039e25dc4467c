"""Storing datasets, and reading what is in them."""

from collections.abc import Callable
from pathlib import Path as FilePath
from typing import Annotated, TypeVar

from fastapi import APIRouter, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from app.api.exchange.contents import Contents, Observed, contents, observed
from app.api.exchange.forms import CheckedTables, NamedTables, Tables, documented, read_form
from app.api.middleware.access import OPERATORS
from app.api.service import TheHome
from model.ingest.read import read_dataset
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

router = APIRouter(prefix="/v1/datasets", tags=["Datasets"])

Result = TypeVar("Result")
Ref = Annotated[str, Path(description="`name` for the newest, or `name@N`.", examples=["demo"])]
System = Annotated[str | None, Query(description="In a cohort. Default: the first.")]


@router.post("", status_code=201, dependencies=OPERATORS, openapi_extra=documented(NamedTables))
async def add_dataset(request: Request, home: TheHome) -> DatasetVersion:
    """Store a whole dataset, as the next version if the name exists. A failure stores nothing."""
    async with read_form(request, NamedTables) as form:
        return await _with_files(
            home,
            form,
            lambda files: datasets.add_dataset(home, form.name, read_dataset(files, form.options)),
        )


@router.post("/check", dependencies=OPERATORS, openapi_extra=documented(CheckedTables))
async def check_dataset(request: Request, home: TheHome) -> Findings:
    """Read the files as an upload would, and store nothing."""
    async with read_form(request, CheckedTables) as form:
        return await _with_files(
            home, form, lambda files: Findings.of(read_dataset(files, form.options))
        )


@router.post(
    "/{name}/versions", status_code=201, dependencies=OPERATORS, openapi_extra=documented(Tables)
)
async def append_rows(
    request: Request, home: TheHome, name: Annotated[Name, Path(examples=["demo"])]
) -> DatasetVersion:
    """The next version: the newest one, with these new or revised rows."""
    async with read_form(request, Tables) as form:
        return await _with_files(
            home, form, lambda files: datasets.append_rows(home, name, files, form.options)
        )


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
    """What was observed, summed over regions. Repeat `region` to choose several."""
    return observed(load_dataset(home, find_dataset(home, ref).folder), system, region)


async def _with_files(
    home: Home, form: Tables, use: Callable[[dict[str, FilePath]], Result]
) -> Result:
    def work() -> Result:
        with form.saved(home) as files:
            return use(files)

    return await run_in_threadpool(work)
