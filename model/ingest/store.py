"""A dataset on disk: a Parquet file for each table, and a manifest."""

from io import BytesIO
from pathlib import Path
from typing import Literal
from zlib import crc32

import polars as pl
from pydantic import BaseModel

from model.core.errors import CorruptFile
from model.core.grid import Step
from model.ingest.common.note import Note
from model.ingest.dataset import Dataset
from model.ingest.options import TABLES, ReadOptions

MANIFEST = "dataset.json"
FRAMES = (*TABLES, "totals")


class Manifest(BaseModel):
    format: Literal[1, 2]
    """Format 2 added longer steps, further options, and text in the regions table."""
    step: Step
    options: ReadOptions
    reading_notes: tuple[Note, ...]
    spellings: dict[str, str] = {}
    checksums: dict[str, int]


def save(dataset: Dataset, folder: Path) -> None:
    """Write the manifest last, so that a folder left half written cannot be loaded."""
    folder.mkdir(parents=True, exist_ok=True)
    checksums = {}
    for name in FRAMES:
        # Written by Python, so that a full disk is an OSError.
        content = BytesIO()
        getattr(dataset, name).write_parquet(content, compression="lz4", statistics=False)
        (folder / f"{name}.parquet").write_bytes(content.getbuffer())
        checksums[name] = crc32(content.getbuffer())
    manifest = Manifest(
        format=2,
        step=dataset.step,
        options=dataset.options,
        reading_notes=dataset.reading_notes,
        spellings=dataset.spellings,
        checksums=checksums,
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")


def load(folder: Path) -> Dataset:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
        frames = {name: _frame(folder, name, manifest) for name in FRAMES}
    except (OSError, ValueError) as error:
        raise CorruptFile(
            "The stored dataset is damaged, or was written by a newer release. "
            "Restore it from a backup, or add its files again."
        ) from error
    return Dataset(
        **frames,
        step=manifest.step,
        options=manifest.options,
        reading_notes=manifest.reading_notes,
        spellings=manifest.spellings,
    )


def _frame(folder: Path, name: str, manifest: Manifest) -> pl.DataFrame:
    content = (folder / f"{name}.parquet").read_bytes()
    if crc32(content) != manifest.checksums.get(name):
        raise ValueError(f"{name}.parquet does not match its checksum.")
    return pl.read_parquet(content)
