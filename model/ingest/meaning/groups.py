"""Groups of regions, from the text columns of the regions table."""

from collections import Counter

import polars as pl

from model.core.names import fold


def groups_of(regions: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    """A name that a region or another column has too is followed by its column's, in brackets."""
    found: list[tuple[str, str, tuple[str, ...]]] = []
    named = regions.with_columns(pl.col("region").cast(pl.String))
    for column in regions.select(pl.col(pl.String)).drop("name", strict=False).columns:
        pairs = named.select("region", column).drop_nulls().unique(maintain_order=True)
        # In a cohort, a text that differs between the systems describes them and not a region.
        if pairs["region"].is_unique().all():
            spelt = {fold(text): text for text in pairs[column].unique().sort(descending=True)}
            one_way = {text: spelt[fold(text)] for text in pairs[column].unique()}
            members = pairs.group_by(pl.col(column).replace(one_way)).agg("region").sort(column)
            found += [(column, name, tuple(each)) for name, each in members.rows()]
    # The same regions under the same name need no second entry.
    distinct = {(fold(name), members): (column, name) for column, name, members in found[::-1]}
    own = {(fold(name), (name,)) for name in named["region"].unique()} if found else set()
    uses = Counter(name for name, _ in own | set(distinct))
    return {
        name if uses[key[0]] == 1 else f"{name} ({column})": key[1]
        for key, (column, name) in sorted(distinct.items())
        if key not in own
    }
