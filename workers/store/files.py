"""The file store. Files are immutable, appear whole, and have names that no user chose."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def new_id() -> str:
    return secrets.token_hex(12)


class Files:
    def __init__(self, home: Path) -> None:
        self.datasets = home / "datasets"
        self.models = home / "models"
        self.computed = home / "computed"
        """The numbers behind tables. They can be computed again, and so are held under a cap."""
        self.trajectories = home / "trajectories"
        """Such numbers from releases 0.1 and 0.2, which this one would not compute alike."""
        self.checkpoints = home / "checkpoints"
        self.scratch = home / "scratch"
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for area in vars(self).values():
            area.mkdir(exist_ok=True)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder, which is gone afterwards unless it was kept."""
        folder = self.scratch / new_id()
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def keep(self, draft: Path, area: Path) -> str:
        """Move a folder into the store, safely on disk before the catalog names it."""
        for path in *draft.iterdir(), draft:
            _sync(path)
        kept = draft.rename(area / new_id())
        _sync(area)
        return kept.name

    def write(self, path: Path, content: bytes) -> None:
        """For what can be computed again, and so need not survive a power cut."""
        draft = self.scratch / new_id()
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def digest_of(folder: Path) -> str:
    """A hash of the bytes of a folder's files."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def remove(path: Path) -> None:
    """A file or a folder, which another process may be removing too."""
    while path.exists():
        with suppress(FileNotFoundError):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _sync(path: Path) -> None:
    # Windows cannot open a folder, and flushes only a file that is open for writing.
    if path.is_dir() and not hasattr(os, "O_DIRECTORY"):
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
