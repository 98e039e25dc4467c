from datetime import date

import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import CLEAN, NO_SPANS, first_series, noted, series, spans

HEADER = "date,region,cases\n"
DATED = "date,origin,destination,weight\n"


def test_appending_the_later_days_equals_reading_them_all(read, add, clean):
    header, *rows = CLEAN["observations"].splitlines(keepends=True)
    earlier = read(observations="".join([header, *rows[:6]]))
    assert add(earlier, observations="".join([header, *rows[6:]])).digest == clean.digest


def test_appending_the_same_files_changes_nothing(add, clean):
    assert add(clean, **CLEAN).digest == clean.digest


def test_a_revision_changes_its_cell_and_an_empty_cell_erases_nothing(read, add, clean):
    dataset = add(clean, observations="date,region,cases,rain\n2021-01-12,na,990,\n")
    assert dataset.digest == read(observations=CLEAN["observations"].replace("980", "990")).digest
    assert dataset.panel.regions == clean.panel.regions
    assert "added 0 rows and revised 1 stored value." in noted(dataset, "appended")[0].message


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("2021-01-10,2021-01-15,1", [(2, 4), (10, 15)]),
        ("2021-01-02,2021-01-03,1", [(2, 3), (10, None)]),
        ("2021-01-02,,1", [(2, None)]),
        ("2021-01-08,,1", [(2, 4), (8, None)]),
        ("2021-01-04,2021-01-06,1", [(2, 6), (10, None)]),
        ("2021-01-06,2021-01-07,1", [(2, 4), (6, 7), (10, None)]),
        ("2021-01-10,2021-01-11,0", [(2, 4), (12, None)]),
        ("2021-01-21,2021-01-25,1", [(2, 4), (10, 25)]),
        ("2021-01-21,,1", [(2, 4), (10, None)]),
        ("2021-01-15,,2", [(2, 4), (10, 14), (15, None, 2)]),
        ("2021-01-10,2021-01-12,1\nA,p,2021-01-15,,1", [(2, 4), (10, 12), (15, None)]),
    ],
)
def test_a_span_revises_the_one_with_its_start_or_joins_the_others(add, stored, rows, expected):
    dataset = add(stored, policies=f"region,policy,start,end,level\nA,P,{rows}\n")
    assert [span[2:] for span in spans(dataset)] == expected
    assert dataset.policy_names == ["p"]


@pytest.fixture(scope="module")
def stored(read_alone):
    rows = "A,p,2021-01-02,2021-01-04\nA,p,2021-01-10,\n"
    return read_alone(series([5, 3] * 10), policies=NO_SPANS + rows)


@pytest.mark.parametrize("row", ["2021-01-12,", "2021-01-12,2021-01-15", "2021-01-08,2021-01-15"])
def test_a_span_that_merging_would_swallow_is_refused_unless_it_replaces(add, stored, row):
    policies = f"{NO_SPANS}A,p,{row}\n"
    with pytest.raises(InvalidInput, match=r"row 2.*stored one from 2021-01-10 on.*`replace`"):
        add(stored, policies=policies)
    assert add(stored, {"replace": ["policies"]}, policies=policies).policies.height == 1


def test_the_notes_say_which_spans_went_and_which_stayed(add, stored):
    (note,) = noted(add(stored, policies=NO_SPANS + "A,p,2021-01-10,2021-01-15\n"), "appended")
    assert "place of p in A from 2021-01-10 on" in note.message
    assert "Kept 1 stored span" in note.message


def test_new_days_without_policies_say_that_open_spans_run_on(add, stored):
    dataset = add(stored, observations=HEADER + "2021-01-21,A,4\n2021-01-21,B,4\n")
    assert dataset.panel.calendar[-1, :, 0].tolist() == [1, 0]
    assert "1 open span" in noted(dataset, "policies_held")[0].message
    assert noted(dataset, "new_regions")[0].regions == ("B",)


def test_on_off_cells_revise_their_own_days_and_the_last_one_stays(add, stored):
    rows = "date,region,cases,p\n2021-01-06,A,3,1\n2021-01-12,A,3,0\n"
    rows += "2021-01-21,A,3,1\n2021-01-22,A,3,0\n"
    dataset = add(stored, observations=rows)
    assert [span[2:] for span in spans(dataset)] == [(2, 4), (6, 6), (10, 11), (13, 21)]
    assert dataset.columns == ["cases"]


def test_running_totals_carry_on_and_a_revision_moves_two_days(read_alone, add):
    options = {"columns": {"total": "cases"}, "cumulative": ["total"]}
    dataset = read_alone(series([0, 100, 250], column="total"), options)
    dataset = add(dataset, observations=series([None, 120, None, 300], column="total"))
    assert first_series(dataset) == [0, 120, 130, 50]
    with pytest.raises(InvalidInput, match="stored as running totals, but"):
        add(dataset, observations=HEADER + "2021-01-05,A,40\n")
    with pytest.raises(InvalidInput, match=r"stored as running totals\. To read"):
        add(dataset, {"cumulative": []}, observations=HEADER + "2021-01-05,A,40\n")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({}, "nothing to add"),
        ({"observations": "date,region,cases,p\n2021-01-21,A,4,7\n"}, "neither on nor off"),
        ({"observations": HEADER + "2021-01-21,A,84\n"}, "look like running totals"),
        ({"observations": series([3, 4], 7, first=date(2021, 1, 27))}, "a row a week"),
        ({"observations": "date,region,case\n2021-01-21,A,4\n"}, "no column 'cases'"),
        ({"observations": HEADER + "2012-01-21,A,4\n"}, "over a year away"),
        ({"observations": "date,system,region,cases\n2021-01-21,P,A,4\n"}, "has a system column"),
    ],
)
def test_rows_that_do_not_follow_on_are_refused(add, stored, tables, message):
    with pytest.raises(InvalidInput, match=message):
        add(stored, **tables)


def test_weekly_rows_keep_their_weekday_and_the_way_they_are_dated(read_alone, add):
    dataset = read_alone(series([5, 3], step=7), {"week_dated_by": "first_day"})
    assert add(dataset, observations=HEADER + "2021-01-15,A,4\n").last == date(2021, 1, 21)
    with pytest.raises(InvalidInput, match="dated on Fridays"):
        add(dataset, observations=HEADER + "2021-01-21,A,4\n")


def test_a_new_region_must_be_described_as_the_others_are(add, clean):
    observations = HEADER + "2021-01-14,AO,4\n"
    with pytest.raises(InvalidInput, match="'AO' is not in the stored regions"):
        add(clean, observations=observations)
    dataset = add(clean, observations=observations, regions="region,population\nAO,9\n01,8\n")
    assert dataset.panel.population.tolist() == [8, 9, 2540905, 219159]
    assert dataset.regions["name"][0] == "Ain"
    assert (spans(dataset), dataset.flows.rows()) == (spans(clean), clean.flows.rows())


def test_flows_are_added_and_revised_but_dated_and_fixed_ones_do_not_mix(add, clean):
    first = DATED + "2021-01-11,NA,01,1\n2021-01-12,NA,01,2\n"
    with pytest.raises(InvalidInput, match="unlike the stored flows"):
        add(clean, flows=first)
    dataset = add(clean, {"replace": ["flows"]}, flows=first)
    dataset = add(dataset, flows=DATED + "2021-01-12,NA,01,3\n2021-01-13,NA,01,4\n")
    assert dataset.panel.flows.weight[:3, 0].tolist() == [1, 3, 4]


def test_replacing_observations_drops_what_they_no_longer_have(add, clean):
    dataset = add(clean, {"replace": ["observations"]}, observations=series([1, 2], region="NA"))
    assert (dataset.panel.regions, dataset.columns) == (("NA",), ["cases"])
    assert spans(dataset) == [("NA", "mask_mandate", 12, None)]
    assert noted(dataset, "unobserved")[0].regions == ("01", "São Tomé")
