"""Users' files as the next version of a dataset: tried out, or stored."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from model.core.errors import InvalidInput
from model.core.words import counted
from model.ingest.common.note import Note
from model.ingest.common.problems import each_of
from model.ingest.dataset import Dataset
from model.ingest.options import ReadOptions, TableName
from model.ingest.read import append, read_dataset
from model.ingest.reading.guesses import ROLES
from model.ingest.reading.preview import Sheet, look_at
from workers.catalog.database import AnyRow
from workers.catalog.tables import datasets
from workers.catalog.versions import newest_version, ref_of
from workers.errors import Conflict, NotFound
from workers.store.datasets import (
    DatasetVersion,
    Findings,
    describe_dataset,
    find_dataset,
    insert_dataset,
    load_dataset,
    write_dataset,
)
from workers.store.home import Home


class Stored(DatasetVersion):
    unchanged: bool = Field(description="It is the newest version, which already held all this.")


class Fault(BaseModel):
    detail: str
    field: str | None = Field(description="The file or option at fault.")
    options: list[str] = Field(description="Those that `detail` names as ways out.")


class Preview(BaseModel):
    sheets: list[Sheet]
    roles: dict[TableName, tuple[str, ...]] = Field(ROLES, description="What a column can be.")
    options: dict[str, Any] = Field(description="Those sent, with the guesses. Upload with these.")
    problems: list[Fault] = Field(description="What is wrong when the files are read so.")
    findings: Findings | None = Field(description="Null while there are problems.")


@dataclass(frozen=True)
class Upload:
    home: Home
    files: Mapping[str, Path]
    options: ReadOptions
    name: str | None
    appending: bool

    def check(self) -> Findings:
        """What storing would find. What it would refuse to replace is a note here."""
        return Findings.of(self._read(self._newest()))

    def preview(self) -> Preview:
        newest, sent = self._newest(), self.options
        if newest and self.appending:
            sent = sent.after(load_dataset(self.home, newest.folder).options)
        sheets, guessed = look_at(self.files, sent)
        found, problems = None, []
        try:
            found = replace(self, options=guessed).check()
        except InvalidInput as error:
            problems = [_fault(each) for each in each_of(error)]
        changed = {name for name, value in guessed if value != getattr(sent, name)}
        options = guessed.model_dump(mode="json", include=changed | self.options.model_fields_set)
        return Preview(sheets=sheets, options=options, problems=problems, findings=found)

    def store(self) -> Stored:
        while True:
            newest = self._newest()
            dataset = self._read(newest)
            if newest and self._is_same(dataset, newest):
                return Stored(**dict(describe_dataset(newest)), unchanged=True)
            if newest and not self.appending and "observations" not in self.options.replace:
                _refuse_great_loss(dataset, newest)
            with self.home.files.draft() as draft:
                findings = write_dataset(dataset, draft)
                with self.home.catalog.change() as db:
                    # Otherwise another upload came first, and its rows would be lost.
                    if not newest or newest_version(db, datasets, newest.name) == newest.version:
                        row = insert_dataset(self.home, db, str(self.name), draft, findings)
                        return Stored(**dict(describe_dataset(row)), unchanged=False)

    def _newest(self) -> AnyRow | None:
        if self.appending and not self.name:
            raise InvalidInput("Give the `name` of the dataset to append to.", "name")
        try:
            return find_dataset(self.home, self.name) if self.name else None
        except NotFound:
            if self.appending:
                raise
            return None

    def _read(self, newest: AnyRow | None) -> Dataset:
        if newest and self.appending:
            return append(load_dataset(self.home, newest.folder), self.files, self.options)
        dataset = read_dataset(self.files, self.options)
        if newest and (loss := _loss(dataset, newest)):
            note = Note(kind="replaces", message=f"{loss} To add to it instead, append.")
            return replace(dataset, reading_notes=(note, *dataset.reading_notes))
        return dataset

    def _is_same(self, dataset: Dataset, newest: AnyRow) -> bool:
        """The digest leaves out what the columns mean, and policies beyond the observed days."""
        if dataset.digest != newest.digest:
            return False
        stored = load_dataset(self.home, newest.folder)
        return dataset.options.lasting == stored.options.lasting and all(
            set(getattr(dataset, table).rows()) == set(getattr(stored, table).rows())
            for table in ("policies", "regions", "totals")
        )


def _fault(error: InvalidInput) -> Fault:
    named = dict.fromkeys(re.findall(r"`(\w+)`", str(error)))
    options = [name for name in named if name in ReadOptions.model_fields]
    return Fault(detail=str(error), field=error.field, options=options)


def _loss(dataset: Dataset, newest: AnyRow) -> str | None:
    was, regions = describe_dataset(newest), dataset.regions.height
    if dataset.first <= was.first and dataset.last >= was.last and regions >= was.region_count:
        return None
    return (
        f"{ref_of(newest)} has {counted(was.region_count, 'region')} from {was.first} to "
        f"{was.last}, and these files only {regions:,} from {dataset.first} to {dataset.last}."
    )


def _refuse_great_loss(dataset: Dataset, newest: AnyRow) -> None:
    """A week's new rows are easily sent as if they were the whole."""
    was = describe_dataset(newest)
    kept = min(dataset.last, was.last) - max(dataset.begins, was.first)
    if 2 * kept < was.last - was.first or 2 * dataset.regions.height < was.region_count:
        raise Conflict(
            f"{_loss(dataset, newest)} To add them to it, append. To put them in its place, set "
            "the option `replace` to observations."
        )
