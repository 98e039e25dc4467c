import pytest

from app.brief.words import describe, figure
from model.scenarios.request import Scenario

EDITS = {
    "Lift every policy in all regions throughout": {"op": "remove"},
    "Lift “masks” in Oakdale and Fernmere up to 1 May 2021": {
        "op": "remove",
        "policy": "masks",
        "regions": ["R01", "R02"],
        "end": "2021-05-01",
    },
    "Add “stay at home” at level 0.5 in Oakdale on 2 June 2021": {
        "op": "add",
        "policy": "stay_at_home",
        "level": 0.5,
        "regions": ["R01"],
        "start": "2021-06-02",
        "end": "2021-06-02",
    },
    "Move “masks” 1 day earlier in all regions (for starts from 1 April 2021 onward)": {
        "op": "shift",
        "policy": "masks",
        "days": -1,
        "keep_length": True,
        "start": "2021-04-01",
    },
    "Start “masks” before “schools closed”, 7 days apart, in all regions": {
        "op": "reorder",
        "policies": ["masks", "schools_closed"],
        "gap_days": 7,
    },
    "Start “masks” with “schools closed” in all regions": {
        "op": "reorder",
        "policies": ["masks", "schools_closed"],
        "gap_days": 0,
    },
}


def test_every_kind_of_edit_reads_as_an_instruction():
    edits = Scenario(model="demo", edits=list(EDITS.values())).edits
    names = {"R01": "Oakdale", "R02": "Fernmere"}
    assert [describe(edit, names) for edit in edits] == list(EDITS)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (41_499, "+41,000"),
        (-99.7, "\N{MINUS SIGN}100"),
        (2.04, "+2"),
        (0.000_123, "+0.00012"),
        (-0.0, "0"),
    ],
)
def test_a_figure_has_two_significant_digits_and_no_exponent(value, text):
    assert figure(value, signed=True) == text
