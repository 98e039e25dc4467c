"""What a user can say about their files."""

from typing import Literal, get_args

from pydantic import Field, field_validator

from model.core.names import fold
from model.core.strict import Strict

TableName = Literal["observations", "policies", "regions", "flows"]
TABLES: tuple[TableName, ...] = get_args(TableName)

LASTING = ("columns", "ignore", "cumulative", "not_cumulative", "policy_columns", "week_dated_by")
"""What the columns mean carries over to later versions. How a file was saved does not."""


class ReadOptions(Strict):
    """How to read a dataset's files."""

    columns: dict[str, str] = Field(
        {},
        description="Headers to read under another name, in every table that has them. "
        "Write `regions.state` for one table only.",
        examples=[{"state": "region", "new_cases": "cases"}],
    )
    ignore: tuple[str, ...] = Field((), description="Columns to leave out.")
    cumulative: tuple[str, ...] = Field((), description="Columns that hold running totals.")
    not_cumulative: tuple[str, ...] = Field(
        (), description="Columns that only look like running totals."
    )
    policy_columns: tuple[str, ...] | None = Field(
        None,
        description="Columns of observations that are policies. "
        "Default: the on/off columns, when there is no policies table.",
    )
    date_order: Literal["day_first", "month_first"] | None = Field(
        None, description="Needed only when no date settles it, as with 01/02/2021."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="Needed only when no number settles it, as with 1.234."
    )
    week_dated_by: Literal["last_day", "first_day"] = Field(
        "last_day", description="Which of its days gives a weekly row its date."
    )
    encoding: str = Field(
        "utf-8", description="Of CSV files.", examples=["windows-1252", "utf-16"], max_length=40
    )
    replace: tuple[TableName, ...] = Field(
        (), description="When appending: tables whose file replaces all that is stored."
    )

    @field_validator("columns")
    @classmethod
    def _fold_mapping(cls, columns: dict[str, str]) -> dict[str, str]:
        return {fold(header): fold(name) for header, name in columns.items()}

    @field_validator("ignore", "cumulative", "not_cumulative", "policy_columns")
    @classmethod
    def _fold_names(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(map(fold, names))

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"No encoding {encoding!r}. Try windows-1252 or utf-16.") from None
        return encoding

    def days_to_last(self, step_days: int) -> int:
        """From the date that a row was given to the last day of its step."""
        return step_days - 1 if self.week_dated_by == "first_day" else 0

    def after(self, earlier: "ReadOptions") -> "ReadOptions":
        """These options, with the lasting ones of an earlier version where none is given."""
        kept = {name: getattr(earlier, name) for name in set(LASTING) - self.model_fields_set}
        return self.model_copy(update=kept | {"columns": earlier.columns | self.columns})
