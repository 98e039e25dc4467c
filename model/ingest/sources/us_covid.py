"""`us-covid`: cases, deaths, twelve policies and daily flows for the 50 states and DC."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path

import fastexcel
import httpx
import polars as pl

from model.core.errors import WhatifError
from model.core.options import Progress, Report
from model.ingest.sources.download import GITHUB_FILES, GITHUB_GIT, Downloader, Mirror, Source
from model.ingest.sources.oxcgrt import Tracker

OXCGRT = Source(
    "OxCGRT/USA-covid-policy",
    "83cfd6be4c465062ea7bb2bb51f4ac5257f02103",
    "Policies, cases and deaths: Oxford COVID-19 Government Response Tracker, CC BY 4.0. Hallas, "
    "Hatibie, Majumdar, Pyarali, Koch, Wood and Hale (2020), \"Variation in US states' responses "
    'to COVID-19", Blavatnik School of Government. Levels are turned into spans, and running '
    "totals into daily counts.",
)
JHU = Source(
    "CSSEGISandData/COVID-19",
    "01cebce857bc22a9ef2e56f4a192d0661adac447",
    "Populations, coordinates, and the counts that the tracker republishes: JHU CSSE COVID-19 "
    "Data, CC BY 4.0.",
)
GEODS = Source(
    "GeoDS/COVID19USFlows-DailyFlows",
    "16461c7f83a8d3820290ea6306782f01dc52eaac",
    "Flows: GeoDS Lab, from SafeGraph phone data, MIT licence. Kang et al., Scientific Data 7, "
    "390 (2020).",
)
CREDITS = tuple(
    f"{source.credit} https://github.com/{source.repository}" for source in (OXCGRT, JHU, GEODS)
)

_LAST_STATE_FIPS = 56
_LAST_FLOWS = date(2021, 4, 15)
"""The source stops before the workbook does."""
_AT_ONCE = 4
"""Requests, which is few enough for an anonymous caller."""

Files = Downloader | Mirror


def fetch(
    folder: Path,
    *,
    cache: Path,
    mirror: Path | None = None,
    report: Report = lambda progress: None,
    base_url: str = GITHUB_FILES,
    git_url: str | None = None,
) -> None:
    """Write the dataset's files and CREDITS.txt. `mirror` holds files as `owner/repo/path`."""
    with httpx.Client(base_url=base_url, timeout=30, follow_redirects=True) as client:
        git_url = git_url or (GITHUB_GIT if base_url == GITHUB_FILES else None)
        files = Mirror(mirror) if mirror else Downloader(client, cache, git_url)
        tables = _tables(files, str(mirror or base_url), report)
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        rows.write_csv(folder / f"{name}.csv")
    (folder / "CREDITS.txt").write_text("\n\n".join(CREDITS) + "\n", encoding="utf-8")
    report(Progress(1.0, "Written"))


def _tables(files: Files, origin: str, report: Report) -> dict[str, pl.DataFrame]:
    def required(source: Source, path: str) -> Path:
        if file := files.get(source, path):
            return file
        raise WhatifError(f"{origin} does not have {source.repository}/{path}.")

    report(Progress(0.0, "Policies and counts"))
    workbook = required(OXCGRT, "data/OxCGRTUS_timeseries_all.xlsx")
    with _reading(workbook):
        tracker = Tracker(fastexcel.read_excel(workbook))
        states, observations, policies = (
            tracker.states(),
            tracker.observations(),
            tracker.policies(),
        )
    report(Progress(0.1, "Regions"))
    regions = _regions(required(JHU, "csse_covid_19_data/UID_ISO_FIPS_LookUp_Table.csv"), states)
    observations = observations.join(regions, "region", "semi", maintain_order="left")
    days = observations["date"].unique().sort().to_list()
    return {
        "observations": observations,
        "policies": policies.join(regions, "region", "semi", maintain_order="left"),
        "regions": regions,
        "flows": _flows(files, days, regions, report),
    }


def _regions(lookup: Path, states: pl.DataFrame) -> pl.DataFrame:
    with _reading(lookup):
        rows = pl.read_csv(lookup.read_bytes(), infer_schema=False)
        rows = rows.filter(pl.col("FIPS").cast(pl.Int64) <= _LAST_STATE_FIPS).select(
            name="Province_State",
            population="Population",
            lat="Lat",
            lon="Long_",
            fips=pl.col("FIPS").str.zfill(2),
        )
    return states.join(rows, "name").sort("region")


def _flows(files: Files, days: list[date], regions: pl.DataFrame, report: Report) -> pl.DataFrame:
    """A day without a file is no fault."""
    days = [day for day in days if day <= _LAST_FLOWS]
    paths = [f"daily_flows/state2state/daily_state2state_{day:%Y_%m_%d}.csv" for day in days]
    schema = {"date": pl.Date, "origin": pl.String, "destination": pl.String, "weight": pl.Float64}
    found = [pl.DataFrame(schema=schema)]
    report(Progress(0.1, "Flows"))
    files.get_together(GEODS, paths)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        try:
            for done, file in enumerate(pool.map(partial(files.get, GEODS, optional=True), paths)):
                report(Progress(0.1 + 0.9 * done / len(days), "Flows"))
                if file:
                    found.append(_flows_on(days[done], file, regions))
        finally:
            pool.shutdown(cancel_futures=True)
    return pl.concat(found).sort("date", "origin", "destination")


def _flows_on(day: date, file: Path, regions: pl.DataFrame) -> pl.DataFrame:
    def region(column: str) -> pl.Expr:
        return (
            pl.col(column)
            .str.zfill(2)
            .replace_strict(regions["fips"], regions["region"], default=None)
        )

    with _reading(file):
        rows = pl.read_csv(file.read_bytes(), infer_schema=False).select(
            date=pl.lit(day),
            origin=region("geoid_o"),
            destination=region("geoid_d"),
            weight=pl.col("pop_flows").cast(pl.Float64),
        )
    return rows.drop_nulls()


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, fastexcel.FastExcelError) as error:
        raise WhatifError(
            f"{file} is not laid out as its source publishes it. Replace it, and fetch again."
        ) from error
