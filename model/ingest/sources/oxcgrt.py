"""Cases, deaths and policies from the Oxford tracker's workbook for the US states."""

from dataclasses import dataclass

import fastexcel
import polars as pl

from model.ingest.common.frames import same_as_before

RULES = {
    "schools_closed": ("c1_school_closing", 3),
    "some_businesses_closed": ("c2_workplace_closing", 2),
    "nonessential_businesses_closed": ("c2_workplace_closing", 3),
    "public_events_cancelled": ("c3_cancel_public_events", 2),
    "gatherings_limit_100": ("c4_restrictions_on_gatherings", 3),
    "gatherings_limit_10": ("c4_restrictions_on_gatherings", 4),
    "stay_at_home": ("c6_stay_at_home_requirements", 2),
    "travel_restrictions": ("c7_movementrestrictions", 2),
    "mask_mandate": ("h6_facial_coverings", 2),
    "care_home_visit_ban": ("h8_protection_of_elderly_people", 3),
    "open_public_testing": ("h2_testing_policy", 3),
    "full_contact_tracing": ("h3_contact_tracing", 2),
}
"""Each policy's sheet, and the level from which it is on if the rule is statewide."""


@dataclass(frozen=True)
class Tracker:
    book: fastexcel.ExcelReader

    def states(self) -> pl.DataFrame:
        name = pl.col("region_name").replace("Washington DC", "District of Columbia")
        return self._sheet("confirmed_cases").select("region", name=name)

    def observations(self) -> pl.DataFrame:
        """The rises of the running totals, to the last day with any. The first is the total.

        The workbook repeats its last totals on the days for which it has none yet.
        """
        totals = self._days("confirmed_cases", "cases").join(
            self._days("confirmed_deaths", "deaths"), ["region", "date"], "full", coalesce=True
        )
        counts = pl.col("cases", "deaths")
        reported = pl.col("date").filter(pl.any_horizontal(counts.is_not_null()))
        rises = (
            totals.filter(pl.col("date") >= reported.min())
            .sort("date", "region")
            .select("date", "region", counts - counts.shift(fill_value=0).over("region"))
        )
        return rises.filter(
            pl.col("date") <= pl.col("date").filter(pl.any_horizontal(counts != 0)).max()
        )

    def policies(self) -> pl.DataFrame:
        spans = [self._spans(policy, *rule) for policy, rule in RULES.items()]
        return pl.concat(spans).sort("region", "policy", "start")

    def _spans(self, policy: str, sheet: str, threshold: int) -> pl.DataFrame:
        days, flags = self._days(sheet, "level"), f"{sheet[:2]}_flag"
        if flags in self.book.sheet_names:
            days = days.join(self._days(flags, "flag"), ["region", "date"], "left")
        else:
            days = days.with_columns(flag=1)
        days = days.sort("region", "date")
        level, statewide = pl.col("level"), pl.col("flag").eq_missing(1) | (pl.col("level") == 0)
        # Only a state's strictest rule is recorded, with a flag for whether it is statewide. So a
        # stricter local rule hides the statewide one, but a local one that is no stricter shows
        # that the statewide one has ended.
        days = days.with_columns(held=pl.when(statewide).then(level).forward_fill().over("region"))
        ended = (~statewide & (level <= pl.col("held"))).fill_null(False)
        standing = pl.when(statewide).then(level).when(ended).then(0).forward_fill().over("region")
        days = days.with_columns(on=(standing >= threshold).fill_null(False))
        end = pl.col("date").shift(-1).over("region") - pl.duration(days=1)
        return (
            days.filter(~same_as_before(["region", "on"]))
            .with_columns(policy=pl.lit(policy), start="date", end=end)
            .filter("on")
            .select("region", "policy", "start", "end")
        )

    def _sheet(self, name: str) -> pl.DataFrame:
        rows = self.book.load_sheet(name, dtypes="string").to_polars()
        region = pl.col("region_code").str.extract("^US_([A-Z]{2})$")
        return rows.with_columns(region=region).drop_nulls("region")

    def _days(self, sheet: str, value: str) -> pl.DataFrame:
        days = pl.selectors.matches(r"^\d\d[A-Z][a-z]{2}\d{4}$")
        rows = self._sheet(sheet).unpivot(
            days, index="region", variable_name="date", value_name=value
        )
        return rows.with_columns(
            pl.col("date").str.to_date("%d%b%Y"), pl.col(value).cast(pl.Int64, strict=False)
        )
