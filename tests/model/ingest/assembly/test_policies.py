from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.core.errors import InvalidInput
from tests.model.ingest.samples import NO_SPANS, cells, noted, series, spans, text_of

DAYS = series([5, 3] * 10)
LEVELS = "region,policy,start,end,level\n"


def day(number):
    return date(2021, 1, 1) + timedelta(number)


def beside(values, observations=DAYS, name="Masks"):
    return text_of(
        [*row, cell] for row, cell in zip(cells(observations), [name, *values], strict=False)
    )


@given(
    st.lists(st.tuples(st.integers(-3, 22), st.none() | st.integers(0, 6)), min_size=1, max_size=5)
)
def test_spans_however_they_overlap_equal_their_on_off_column(read_alone, drawn):
    rows = [("A", "masks", day(at), "" if more is None else day(at + more)) for at, more in drawn]
    on = [
        int(any(at <= i and (more is None or i <= at + more) for at, more in drawn))
        for i in range(20)
    ]
    dataset = read_alone(DAYS, policies=NO_SPANS + text_of(rows))
    assert dataset.panel.calendar[:, 0, 0].tolist() == on
    assert dataset.digest == read_alone(beside(on), policies=None).digest


def test_spans_that_touch_merge_and_one_may_last_a_day(read_alone):
    rows = "A,p,2021-01-02,2021-01-03\nA,p,2021-01-04,2021-01-05\nA,p,2021-01-07,2021-01-07\n"
    assert spans(read_alone(DAYS, policies=NO_SPANS + rows)) == [("A", "p", 2, 5), ("A", "p", 7, 7)]


def test_levels_reach_the_calendar(read_alone):
    rows = "A,p,2021-01-01,2021-01-01,2.5\nA,p,2021-01-02,2021-01-02,5\n"
    rows += "A,p,2021-01-03,,0\nA,q,2021-01-03,,\n"
    calendar = read_alone(DAYS, policies=LEVELS + rows).panel.calendar
    assert calendar[:3, 0].T.tolist() == [[2.5, 5, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,p,2021-01-05,2021-01-04,1\n", "row 2, column 'end'.*before the start"),
        (
            "A,p,2021-01-01,,1\nA,q,2021-01-01,,1\nA,p,2021-01-05,,2\n",
            "rows 2 and 4.*on 2021-01-05",
        ),
        ("A,p,2021-01-01,,-1\n", "negative"),
        ("A,p,2021-01-01,2021-01-01,2\nA,p,2021-01-03,,\n", "row 3.*this policy has levels"),
    ],
)
def test_a_span_that_cannot_be_is_refused(read_alone, rows, message):
    with pytest.raises(InvalidInput, match=message):
        read_alone(DAYS, policies=LEVELS + rows)


@pytest.mark.parametrize(("off", "on"), [("FALSE", "TRUE"), ("no", "Yes"), ("0.0", "1.0")])
def test_on_and_off_may_be_words(read_alone, off, on):
    assert spans(read_alone(beside([off, on, on]), policies=None)) == [("A", "Masks", 2, None)]


def test_an_empty_on_off_cell_is_not_off(read_alone):
    dataset = read_alone(beside([0, 1, "", 1, "", 0]), policies=None)
    assert spans(dataset) == [("A", "Masks", 2, 5)]
    assert "2021-01-04" in noted(dataset, "uncertain_switch")[0].message
    with pytest.raises(InvalidInput, match=r"row 2, column 'Masks'.*write 0"):
        read_alone(beside(["", 1, 1, ""]), policies=None)


def test_on_off_columns_may_stand_in_a_table_of_their_own(read_alone):
    dataset = read_alone(DAYS, policies=series([0, 2, 2, 0], column="dose"))
    assert spans(dataset) == [("A", "dose", 2, 3, 2)]


def test_a_column_is_a_policy_only_without_spans_or_when_declared(read_alone):
    text, policies = beside([0, 1, 0], name="holiday"), NO_SPANS + "A,p,2021-01-02,\n"
    assert read_alone(text, policies=policies).columns == ["cases", "holiday"]
    declared = read_alone(text, {"policy_columns": ["Holiday"]}, policies=policies)
    assert (declared.columns, declared.policy_names) == (["cases"], ["holiday", "p"])
    assert read_alone(beside([0, 1, 0], name="deaths")).policy_names == []


def test_policies_must_be_given_and_only_once(read_alone):
    with pytest.raises(InvalidInput, match="There are no policies") as refusal:
        read_alone(DAYS, policies=None)
    assert refusal.value.field == "policies"
    with pytest.raises(InvalidInput, match="Give it once"):
        read_alone(beside([0, 1]), policies=NO_SPANS + "A,masks,2021-01-02,\n")


def test_the_real_policies_as_on_off_columns_give_the_same_dataset(
    us_covid, read_alone, reference_data
):
    panel, folder = us_covid.panel, reference_data / "us-covid"
    on = np.int8(panel.calendar).transpose(2, 1, 0).reshape(len(panel.policies), -1)
    wide = us_covid.observations.with_columns(**dict(zip(panel.policies, on, strict=True)))
    as_spans = read_alone(
        (folder / "observations.csv").read_bytes(), policies=(folder / "policies.csv").read_bytes()
    )
    assert read_alone(wide.write_csv(), policies=None).digest == as_spans.digest


def test_empty_cells_before_the_first_filled_one_invent_no_start(read_alone):
    text = beside(["", "", "", 1, 1, 0])
    dataset = read_alone(text, policies=None)
    assert spans(dataset) == [("A", "Masks", 1, 5)]
    assert "start is unknown" in noted(dataset, "uncertain_switch")[0].message
    zeros = read_alone(text, {"blank_is_zero": ["masks"]}, policies=None)
    assert spans(zeros) == [("A", "Masks", 4, 5)]


def test_a_level_is_the_policy_and_the_flag_beside_it_only_its_scope(read_alone):
    text = beside([0, 0, 2, 2, 3, 0], name="C1_Schools")
    text = beside(["", "", 1, 0, 0, ""], text, name="C1_Flag")
    dataset = read_alone(text, policies=None)
    assert spans(dataset) == [("A", "C1_Schools", 3, 4, 2), ("A", "C1_Schools", 5, 5, 3)]
    assert dataset.columns == ["cases"]


def test_thresholds_make_policies_of_levels_and_limits(read_alone, add):
    def table(observations, *rows):
        for name, cells_ in zip(("Masks", "Limit", "curfew"), zip(*rows, strict=True), strict=True):
            observations = beside(cells_, observations, name)
        return observations

    text = table(DAYS, (0, 0, 0), (2, 30, 1), (3, 10, 1), (4, 6, 0), (1, 0, 0))
    with pytest.raises(InvalidInput, match="1<=limit<=10 if they mean no limit"):
        read_alone(text, {"policy_columns": ["Limit<=10"]}, policies=None)
    first = read_alone(text, {"policy_columns": ["Masks >= 3", "1<=Limit<=10"]}, policies=None)
    assert spans(first) == [
        ("A", "curfew", 2, 3),
        ("A", "limit_10_or_less", 3, 4),
        ("A", "masks_3_or_more", 3, 4),
    ]
    later = add(first, observations=table(series([None] * 5 + [4]), (3, 50, 0)))
    assert (spans(later)[3:], later.columns) == ([("A", "masks_3_or_more", 6, None)], ["cases"])
