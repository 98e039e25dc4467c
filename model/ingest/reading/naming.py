"""Which file or sheet holds which table."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from model.core.errors import InvalidInput
from model.core.names import fold
from model.ingest.options import TABLES

WORKBOOK = "workbook"
SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".parquet", ".dta", ".xlsx", ".xls", ".ods", ".zip")


def files_in(folder: Path) -> dict[str, Path]:
    """The files named after tables. One file, or a folder's only other, may have any name."""
    if folder.is_file():
        return {table_named(folder) or _unnamed(folder): folder}
    if not folder.is_dir():
        raise InvalidInput(f"There is no file or folder {folder}.", "folder", str(folder))
    named: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        # Editors leave hidden copies and lock files beside the real ones.
        if path.is_file() and path.suffix.lower() in SUFFIXES and path.name[0] not in ".~":
            named.setdefault(fold(path.name.split(".")[0]), []).append(path)
    found: dict[str, list[Path]] = {table: named.pop(table) for table in TABLES if table in named}
    others = [path for paths in named.values() for path in paths]
    books = [path for path in others if _unnamed(path) == WORKBOOK]
    for path in () if books and "observations" not in found else others:
        refuse_near_miss(path.name.split(".")[0], set(TABLES) - set(found), path.name)
    # Text files beside the tables are mostly remarks.
    tables = books or [path for path in others if path.suffix.lower() != ".txt"]
    if tables and "observations" not in found:
        found[_unnamed(tables[0])] = tables
    for key, paths in found.items():
        if len(paths) > 1:
            raise InvalidInput(
                f"{paths[0].name} and {paths[1].name} could both be the {key}. Keep one.", key
            )
    if not found:
        raise InvalidInput(
            f"{folder} holds no table. Name the files observations.csv, policies.csv, "
            "regions.csv and flows.csv, or give one workbook with sheets of those names.",
            "folder",
            str(folder),
        )
    return {key: paths[0] for key, paths in found.items()}


def table_named(file: Path) -> str | None:
    stem = fold(file.name.split(".")[0])
    return stem if stem in TABLES else None


def _unnamed(file: Path) -> str:
    return WORKBOOK if file.suffix.lower() == ".xlsx" else "observations"


def refuse_near_miss(name: str, absent: Iterable[str], source: str) -> None:
    """A misspelt `flows` would otherwise be passed over, and regions would not interact."""
    for table in get_close_matches(fold(name), list(absent), n=1, cutoff=0.7):
        raise InvalidInput(
            f"{source} looks meant for the table {table!r}. Name it so, or take it away.", table
        )
