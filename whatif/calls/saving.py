"""Writing a reply to a file."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from whatif.errors import WhatifError

FORMATS = ("csv", "parquet", "json", "xlsx")


def table_format(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise WhatifError(f"{path} must end in one of .{', .'.join(FORMATS)}.")
    return suffix


def check_brief(brief: Path | None) -> Path | None:
    if brief and brief.suffix.lower() not in (".html", ".htm"):
        raise WhatifError(f"{brief} must end in .html. For a PDF, print it from a browser.")
    return brief


def save(target: Path, blocks: Iterable[bytes]) -> None:
    """An earlier file is replaced only by a whole new one. A device or a pipe is written to."""
    if target.exists() and not target.is_file():
        with target.open("wb") as file:
            file.writelines(blocks)
        return
    draft = target.resolve().with_name(f".whatif-{secrets.token_hex(8)}")
    try:
        with draft.open("wb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.writelines(blocks)
        draft.replace(target.resolve())
    except OSError as error:
        raise WhatifError(f"Cannot save {target}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)
