"""Stored dataset versions."""

from datetime import date, datetime
from pathlib import Path

from cachetools.func import lru_cache
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from model.core.grid import Step
from model.core.outcome import Kind
from model.ingest import store
from model.ingest.checks.notes import notes
from model.ingest.common.note import Note
from model.ingest.dataset import Dataset
from workers.catalog.database import AnyRow
from workers.catalog.tables import datasets
from workers.catalog.versions import find_version, next_version, ref_of, stored_name
from workers.store.audit import record
from workers.store.home import Home


class Findings(BaseModel):
    """What was found in a dataset's files."""

    step: Step
    digest: str = Field(description="Of the content, however the files were saved.")
    first: date
    last: date
    columns: list[str] = Field(description="The numeric columns of `observations`.")
    kinds: dict[str, Kind] = Field({}, description="Where declared, or settled by the data.")
    spellings: dict[str, str] = Field({}, description="Of columns with capitals to keep.")
    policies: list[str]
    region_count: int
    system_count: int = Field(description="0 unless the dataset is a cohort.")
    notes: list[Note]

    @classmethod
    def of(cls, dataset: Dataset) -> "Findings":
        regions = dataset.regions
        return cls(
            step=dataset.step,
            digest=dataset.digest,
            first=dataset.first,
            last=dataset.last,
            columns=dataset.columns,
            kinds=dataset.kinds,
            spellings=dataset.spellings,
            policies=dataset.policy_names,
            region_count=regions.height,
            system_count=regions["system"].n_unique() if "system" in dataset.keys else 0,
            notes=notes(dataset),
        )


class DatasetVersion(Findings):
    dataset: str = Field(description="`name@N`.")
    name: str
    version: int
    created: datetime


def describe_dataset(row: AnyRow) -> DatasetVersion:
    return DatasetVersion(
        **row.summary, dataset=ref_of(row), name=row.name, version=row.version, created=row.created
    )


def list_datasets(home: Home) -> list[DatasetVersion]:
    rows = home.catalog.rows(datasets.select().order_by(datasets.c.name, datasets.c.version))
    return [describe_dataset(row) for row in rows]


def find_dataset(home: Home, ref: str) -> AnyRow:
    return find_version(home.catalog, datasets, ref)


def load_dataset(home: Home, folder: str) -> Dataset:
    """The same object for as long as it stays in memory, so that work on its panel is kept."""
    return _load(home.files.datasets / folder)


@lru_cache(maxsize=4)
def _load(folder: Path) -> Dataset:
    return store.load(folder)


def forget_datasets() -> None:
    _load.cache_clear()


def add_dataset(home: Home, name: str, dataset: Dataset) -> DatasetVersion:
    """Store a whole dataset as the next version of `name`."""
    with home.files.draft() as draft:
        findings = write_dataset(dataset, draft)
        with home.catalog.change() as db:
            return describe_dataset(insert_dataset(home, db, name, draft, findings))


def write_dataset(dataset: Dataset, folder: Path) -> Findings:
    findings = Findings.of(dataset)
    store.save(dataset, folder)
    return findings


def insert_dataset(
    home: Home, db: Connection, name: str, draft: Path, findings: Findings
) -> AnyRow:
    name = stored_name(db, datasets, name)
    insert = datasets.insert().values(
        name=name,
        version=next_version(db, datasets, name),
        folder=home.files.keep(draft, home.files.datasets),
        digest=findings.digest,
        summary=findings.model_dump(mode="json"),
    )
    row = db.execute(insert.returning(datasets)).one()
    record(db, "upload", ref_of(row), f"It has data from {findings.first} to {findings.last}.")
    return row
