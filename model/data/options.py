"""What a user can say about their files."""

from typing import Literal, get_args

from pydantic import Field

from model.strict import Strict

TableName = Literal["observations", "policies", "regions", "flows"]
TABLES: tuple[TableName, ...] = get_args(TableName)


class ReadOptions(Strict):
    """How to read a dataset's files. All but `replace` carry over to its later versions."""

    columns: dict[str, str] = Field(
        {},
        description="Headers to read under another name, in every table that has them.",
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
