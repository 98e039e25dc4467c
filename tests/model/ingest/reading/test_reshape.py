from datetime import date, timedelta

import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import CLEAN, NO_SPANS, first_series, series, text_of


def test_a_column_for_each_date_needs_only_the_name_of_its_values(read_alone):
    days = [date(2021, 1, 1) + timedelta(day) for day in range(400)]
    counts = [day % 9 for day in range(400)]
    wide = text_of([("region", "Lat", *(f"{d:%m/%d/%y}" for d in days)), ("A", 50, *counts)])
    with pytest.raises(InvalidInput, match=r"a column for each date.*`values`"):
        read_alone(wide)
    long = read_alone(series(counts), regions="region,lat\nA,50\n")
    assert read_alone(wide, {"values": "Cases"}).digest == long.digest


@pytest.mark.parametrize(
    ("header", "cells", "options", "step", "first"),
    [
        ("Year", ("2019", "2020"), {}, "year", date(2019, 12, 31)),
        ("year,month", ("2019,12", "2020,1"), {}, "month", date(2019, 12, 31)),
        ("year,month", ("2019,Dec", "2020,January"), {}, "month", date(2019, 12, 31)),
        ("year,quarter", ("2019,Q3", "2019,4"), {}, "quarter", date(2019, 9, 30)),
        ("year,month,day", ("2019,Mar,4", "2019,3,5"), {}, "day", date(2019, 3, 4)),
        ("year,week", ("2020,53", "2021,1"), {"week_numbers": "iso"}, "week", date(2021, 1, 3)),
        ("year,week", ("2020,53", "2021,1"), {"week_numbers": "mmwr"}, "week", date(2021, 1, 2)),
    ],
)
def test_a_date_may_stand_in_several_columns(read_alone, header, cells, options, step, first):
    dataset = read_alone(f"{header},region,cases\n{cells[0]},A,5\n{cells[1]},A,3\n", options)
    assert (dataset.step, dataset.first, first_series(dataset)) == (step, first, [5, 3])
    assert dataset.columns == ["cases"]


def test_the_numbering_of_weeks_is_never_guessed(read_alone):
    with pytest.raises(InvalidInput, match="`week_numbers`"):
        read_alone("year,week,region,cases\n2020,1,A,5\n")


MILLS = "date,region,province,code,cases\n" + "".join(
    f"2021-01-0{day},{place}\n"
    for day in (1, 2)
    for place in ("Mill,North,1,5", "Mill,South,2,7", "Unassigned,North,,1")
)


@pytest.mark.parametrize("rule", ["unassigned", "code=", "region=Unassigned"])
def test_two_columns_may_name_a_region_and_rows_may_be_left_out(read_alone, rule):
    panel = read_alone(MILLS, {"region_columns": ["region", "province"], "leave_out": [rule]}).panel
    assert (panel.regions, panel.values[0, :, 0].tolist()) == (
        ("Mill (North)", "Mill (South)"),
        [5, 7],
    )


def test_a_region_that_is_left_out_goes_from_every_table(read, read_alone):
    dataset = read({"leave_out": ["NA"]})
    assert (dataset.panel.regions, dataset.flows.height) == (("01", "São Tomé"), 0)
    only = read_alone(
        MILLS, {"leave_out": ["province!=South"]}, policies=NO_SPANS + "Unassigned,p,2021-01-01,\n"
    )
    assert (only.panel.regions, first_series(only)) == (("Mill",), [7, 7])
    with pytest.raises(InvalidInput, match="Did you mean 'São Tomé'"):
        read_alone(CLEAN["observations"], {"leave_out": ["Sao Tom"]})
