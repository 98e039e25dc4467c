"""What a user can say about their files."""

from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, field_validator

from model.core.names import fold
from model.core.outcome import Kind
from model.core.strict import Strict
from model.ingest.common.spelling import pairs_of

TableName = Literal["observations", "policies", "regions", "flows"]
TABLES: tuple[TableName, ...] = get_args(TableName)
WeekNumbers = Literal["iso", "mmwr"]

_PASSING = ("sheets", "date_order", "decimal", "encoding", "replace")
"""How a file was saved does not carry over to later versions. What its columns mean does."""

_Pairs = BeforeValidator(lambda given: pairs_of(given) if isinstance(given, str) else given)


class ReadOptions(Strict):
    """How to read a dataset's files."""

    columns: Annotated[dict[str, str], _Pairs] = Field(
        {},
        description="Headers to read under another name, in every table that has them. "
        "Write `regions.state` for one table only.",
        examples=["state=region, new_cases=cases"],
    )
    sheets: Annotated[dict[TableName, str], _Pairs] = Field(
        {}, description="The sheet that holds each table.", examples=["observations=Cases"]
    )
    kinds: Annotated[dict[str, Kind], _Pairs] = Field(
        {},
        description="What each outcome is. A count is summed over time and regions, a stock is "
        "averaged over time, and a rate is averaged over both.",
        examples=["beds=stock"],
    )
    values: str | None = Field(
        None, description="The outcome in the cells of a table that has a column for each date."
    )
    region_columns: tuple[str, ...] = Field(
        (), description="Columns that together name a region, such as county and state, or age."
    )
    ignore: tuple[str, ...] = Field((), description="Columns to leave out.")
    leave_out: tuple[str, ...] = Field(
        (), description="Regions to leave out, or rows, as in type=nation or type!=county."
    )
    cumulative: tuple[str, ...] = Field((), description="Columns that hold running totals.")
    not_cumulative: tuple[str, ...] = Field(
        (), description="Columns that only look like running totals."
    )
    blank_is_zero: tuple[str, ...] = Field((), description="Columns whose empty cells mean 0.")
    as_reported: tuple[str, ...] = Field(
        (), description="Columns whose values are true, however much they look like faults."
    )
    policy_columns: tuple[str, ...] | None = Field(
        None,
        description="Columns of observations that are policies, or thresholds on them, as in "
        "masks>=3 or 1<=limit<=10. Default: the on/off columns, when there is no policies table.",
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
    week_numbers: WeekNumbers | None = Field(
        None, description="How weeks are numbered: iso weeks end on Sunday, mmwr on Saturday."
    )
    time_zone: str | None = Field(
        None,
        description="Where the days of UTC time stamps are counted.",
        examples=["Europe/Berlin"],
        max_length=60,
    )
    encoding: str = Field(
        "utf-8", description="Of CSV files.", examples=["windows-1252", "utf-16"], max_length=40
    )
    replace: tuple[TableName, ...] = Field(
        (), description="Tables whose file replaces all that is stored."
    )

    @field_validator("columns", "kinds")
    @classmethod
    def _fold_mapping(cls, columns: dict[str, str]) -> dict[str, str]:
        return {fold(header): fold(name) for header, name in columns.items()}

    @field_validator(
        "region_columns",
        "ignore",
        "cumulative",
        "not_cumulative",
        "blank_is_zero",
        "as_reported",
        "policy_columns",
    )
    @classmethod
    def _fold_names(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(dict.fromkeys(map(fold, names)))

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"No encoding {encoding!r}. Try windows-1252 or utf-16.") from None
        return encoding

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        try:
            return zone and ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"No time zone {zone!r}. Write it like Europe/Berlin.") from None

    @property
    def lasting(self) -> dict[str, object]:
        return {name: value for name, value in self if name not in _PASSING}

    def after(self, earlier: "ReadOptions") -> "ReadOptions":
        """These options, with the lasting ones of an earlier version where none is given."""
        kept = {k: v for k, v in earlier.lasting.items() if k not in self.model_fields_set}
        merged = {"columns": earlier.columns | self.columns, "kinds": earlier.kinds | self.kinds}
        return self.model_copy(update=kept | merged)
