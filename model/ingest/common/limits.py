"""The stated limits on a dataset. Each is checked before the memory it guards is taken."""

from model.core.errors import TooLarge

MAX_BYTES = 512 * 2**20
"""Of one file, after decompression."""
MAX_SHEET_CELLS = 20_000_000
"""From A1 to the last used row and column of a sheet."""
MAX_COLUMNS = 300
MAX_REGIONS = 250_000
"""In a cohort, over all systems."""
MAX_STEPS = 7_500
MAX_POLICIES = 200
MAX_CELLS = 50_000_000
"""Of one table as it is read, and of each array that the tables come to."""
EVERYONE = 1e10
"""More than have ever lived at one time: the ceiling where a population is unknown."""


def require(count: int, limit: int, what: str, field: str | None = None) -> None:
    """Refuse a `count` past its `limit`. `what` is a sentence with a `{}` for the count."""
    if count > limit:
        found = f"{count:,}".join(what.rsplit("{}", 1))
        raise TooLarge(f"{found}; the limit is {limit:,}.", field, count)


def require_bytes(size: int, source: str, field: str) -> None:
    if size > MAX_BYTES:
        raise TooLarge(
            f"{source} is over the limit of {MAX_BYTES // 2**20} MiB, unpacked. "
            "Leave out columns or days, or split it and append the parts.",
            field,
        )


def require_table(rows: int, columns: int, source: str, field: str) -> None:
    """As it is read, a table may have a column for each date too."""
    require(columns, MAX_COLUMNS + MAX_STEPS, f"{source} has {{}} columns", field)
    require(rows * columns, MAX_CELLS, f"{source} has {{}} cells", field)
