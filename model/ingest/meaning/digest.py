"""A hash of tables that is blind to how their files were saved."""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np
import orjson
import polars as pl

from model.core.names import fold


def digest_of(frames: Iterable[pl.DataFrame]) -> str:
    content = sha256()
    for frame in frames:
        for column in _alphabetical(frame) if frame.height else ():
            content.update(orjson.dumps([column.name, len(column)]))
            content.update(_canonical_bytes(column))
    return content.hexdigest()


def _alphabetical(frame: pl.DataFrame) -> pl.DataFrame:
    """Stored digests have R10 before R2, and the same files must still match them."""
    enums = {name: kind for name, kind in frame.schema.items() if isinstance(kind, pl.Enum)}
    plain = {name: pl.Enum(sorted(kind.categories, key=fold)) for name, kind in enums.items()}
    if plain == enums:
        return frame
    recast = (pl.col(name).cast(pl.String).cast(kind) for name, kind in plain.items())
    return frame.with_columns(recast).sort(list(plain), maintain_order=True)


def _canonical_bytes(column: pl.Series) -> bytes:
    if isinstance(column.dtype, pl.Enum):
        names = orjson.dumps([fold(name) for name in column.dtype.categories])
        return names + column.to_physical().to_numpy().astype("<u4").tobytes()
    if column.dtype == pl.String:
        folded = {text: fold(text) for text in column.drop_nulls().unique()}
        return orjson.dumps(column.replace(folded).to_list())
    # Spreadsheets keep 15 digits, and differences of running totals keep fewer.
    numbers = column.to_physical().cast(pl.Float64).round_sig_figs(11).fill_null(np.inf)
    return np.asarray(numbers.to_numpy() + 0.0, "<f8").tobytes()
