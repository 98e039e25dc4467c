"""Tables and reading options, as the form of an upload."""

import json
from collections.abc import Mapping
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from whatif.calls.shadowing import own_model
from whatif.errors import WhatifError


class Frame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...


Source: TypeAlias = str | PathLike[str] | Frame

_TABLES = ("observations", "policies", "regions", "flows", "workbook")


def form_of(source: Source | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """The `data` and `files` of a request. `given` has tables by name, and options."""
    if isinstance(source, str | PathLike):
        tables: dict[str, Any] = dict(_files_in(Path(source).expanduser()))
    else:
        tables = {} if source is None else {"observations": source}
    tables |= {name: given[name] for name in _TABLES if given.get(name) is not None}
    if not tables:
        raise WhatifError("There is nothing to send. Give a folder, a file or a data frame.")
    options = {k: _field(v) for k, v in given.items() if k not in _TABLES and v is not None}
    return {"data": options, "files": {name: _file(name, each) for name, each in tables.items()}}


def _files_in(path: Path) -> dict[str, Path]:
    with own_model():
        from model.core.errors import InvalidInput
        from model.ingest.reading.naming import files_in
    try:
        return files_in(path)
    except InvalidInput as error:
        raise WhatifError(str(error), field=error.field) from None


def _field(value: Any) -> Any:
    if isinstance(value, Mapping):
        return json.dumps(dict(value))
    # A form says that a list is empty by one empty value.
    return value if isinstance(value, str | int) else list(value) or ""


def _file(name: str, table: Any) -> tuple[str, bytes]:
    if isinstance(table, str | PathLike):
        path = Path(table).expanduser()
        try:
            return path.name, path.read_bytes()
        except OSError as error:
            raise WhatifError(f"{path} cannot be read: {error.strerror}.", field=name) from error
    content = BytesIO()
    if hasattr(table, "write_parquet"):
        table.write_parquet(content)
    elif hasattr(table, "to_parquet"):
        _plain(table).to_parquet(content, index=False)
    else:
        raise WhatifError(f"`{name}` must be a path, or a pandas or polars data frame.", field=name)
    return name, content.getvalue()


def _plain(frame: Any) -> Any:
    """A pandas frame with its named index as columns, and periods and mixed columns as text."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    frame = frame.rename(columns=str)
    others = [name for name, kind in frame.dtypes.items() if kind.kind not in "iufbM"]
    weeks = [name for name in others if str(frame[name].dtype).startswith("period[W")]
    frame = frame.assign(**{name: frame[name].dt.end_time.dt.date for name in weeks})
    return frame.astype(dict.fromkeys(others, "string"))
