"""A model as one zip file, which carries its dataset version, to serve it on another server."""

import re
import shutil
import struct
import zlib
from pathlib import Path
from typing import IO, Literal
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel
from sqlalchemy import Connection

from model.core.card import Card
from model.core.errors import CorruptFile, InvalidInput, TooLarge
from model.ingest import store
from model.training.weights import NewerFormat, read_weights
from workers.catalog.tables import datasets, models
from workers.catalog.versions import Name, newest_version, ref_of, stored_name
from workers.errors import Failure
from workers.settings import MEGABYTE
from workers.store.audit import record
from workers.store.datasets import Findings, find_dataset, insert_dataset
from workers.store.files import digest_of
from workers.store.home import Home
from workers.store.models import ModelVersion, find_model, get_model, insert_model

MANIFEST = "whatif.json"
_MEMBER = re.compile(r"(model|dataset)/([a-z]{1,20}\.(?:json|parquet|safetensors))")
_MAX_MEMBERS = 32


class Manifest(BaseModel):
    format: Literal[1]
    model: Name
    model_digest: str
    dataset: Name


def export_model(home: Home, ref: str, target: IO[bytes]) -> str:
    """Write the archive, and return the exact version."""
    model = find_model(home, ref)
    dataset = find_dataset(home, model.dataset)
    manifest = Manifest(format=1, model=model.name, model_digest=model.digest, dataset=dataset.name)
    folders = {
        "model": home.files.models / model.folder,
        "dataset": home.files.datasets / dataset.folder,
    }
    with ZipFile(target, "w") as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json())
        for part, folder in folders.items():
            for path in folder.iterdir():
                archive.write(path, f"{part}/{path.name}")
    return ref_of(model)


def import_model(home: Home, source: IO[bytes], name: str | None) -> ModelVersion:
    """Store the model as the next version of its name. Only a first version is the champion."""
    with home.files.draft() as model, home.files.draft() as data:
        try:
            manifest = _unpack(home, source, {"model": model, "dataset": data})
            if digest_of(model) != manifest.model_digest:
                raise BadZipFile
            card = Card.model_validate_json((model / "card.json").read_bytes())
            findings = Findings.of(store.load(data))
            read_weights(model)
        except NewerFormat as error:
            raise InvalidInput(str(error), "file") from error
        except _UNREADABLE as error:
            if Failure.of(error).passing:
                raise
            raise InvalidInput(
                "This is not a whole model file from this release of whatif. Export it again.",
                "file",
            ) from error
        name = name or manifest.model
        with home.catalog.change() as db:
            dataset = _adopt(home, db, manifest.dataset, data, findings)
            version = insert_model(home, db, name, model, card, dataset)
            ref = f"{stored_name(db, models, name)}@{version}"
            record(db, "import", ref, f"It was trained on {dataset}.")
    return get_model(home, ref)


_UNREADABLE = (
    BadZipFile,
    CorruptFile,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
    struct.error,
    zlib.error,
)


def _unpack(home: Home, source: IO[bytes], folders: dict[str, Path]) -> Manifest:
    with ZipFile(source) as archive:
        members = archive.infolist()
        if len(members) > _MAX_MEMBERS:
            raise BadZipFile
        limit = home.settings.max_upload_mb
        if sum(member.file_size for member in members) > limit * MEGABYTE:
            raise TooLarge(f"Unpacked, the file is over the limit of {limit:,} MiB.", "file")
        for member in members:
            if parts := _MEMBER.fullmatch(member.filename):
                path = folders[parts[1]] / parts[2]
                with archive.open(member) as packed, path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        return Manifest.model_validate_json(archive.read(MANIFEST))


def _adopt(home: Home, db: Connection, name: str, draft: Path, findings: Findings) -> str:
    """Reuse the same data if it is here. Other data must not become a name's newest version."""
    name = stored_name(db, datasets, name)
    aside = stored_name(db, datasets, f"{name[:55]}-{findings.digest[:8]}")
    same = datasets.select().where(
        datasets.c.name.in_([name, aside]), datasets.c.digest == findings.digest
    )
    if row := db.execute(same.order_by(datasets.c.version)).first():
        return ref_of(row)
    taken = newest_version(db, datasets, name)
    return ref_of(insert_dataset(home, db, aside if taken else name, draft, findings))
