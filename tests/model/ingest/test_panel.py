from datetime import date

import pytest
from numpy.testing import assert_array_equal

from model.core.errors import InvalidInput
from tests.model.ingest.samples import series


def test_a_day_belongs_to_the_last_step_dated_on_or_before_it(read_alone):
    panel = read_alone(series([5, 3, 4], step=7)).panel
    assert [panel.step_of(date(2021, 1, day)) for day in (1, 7, 8)] == [0, 0, 1]
    assert (panel.last, panel.steps_in(28), panel.steps_in(3)) == (date(2021, 1, 15), 4, 1)


def test_a_head_keeps_no_trace_of_later_days(read):
    flows = "date,origin,destination,weight\n2021-01-11,NA,01,5\n2021-01-13,01,NA,7\n"
    panel = read(flows=flows).panel
    head = panel.head(2)
    assert_array_equal(head.values, panel.values[:2])
    assert_array_equal(
        head.spans.calendar(panel.calendar.shape, panel.grid), panel.calendar[[0, 1, 1, 1]]
    )
    assert_array_equal(head.held(4), panel.calendar[[0, 1, 1, 1]])
    assert head.flows.origin.tolist() == [1]


def test_taking_regions_keeps_their_spans_and_the_flows_among_them(clean):
    part = clean.panel.take([1, 2])
    assert part.regions == ("NA", "São Tomé")
    assert_array_equal(part.calendar, clean.panel.calendar[:, 1:])
    assert (part.flows.origin.tolist(), part.flows.destination.tolist()) == ([1], [0])


def test_a_panel_moves_onto_another_policy_axis(clean):
    calendar = clean.panel.with_policies(["mask_mandate", "absent"]).calendar
    assert_array_equal(calendar[..., 0], clean.panel.calendar[..., 1])
    assert not calendar[..., 1].any()


def test_a_system_is_taken_out_of_its_cohort_by_name(read_alone):
    rows = "".join(f"2021-01-01,{row}\n" for row in ("P1,a,2", "P2,a,3", "P2,b,4"))
    panel = read_alone("date,system,region,volume\n" + rows).panel
    assert panel.system_index.tolist() == [0, 1, 1]
    assert panel.system("P2").values.ravel().tolist() == [3, 4]
    with pytest.raises(InvalidInput, match="Did you mean 'P2'"):
        panel.system("P22")


def test_an_unknown_column_is_refused_with_the_nearest(clean):
    with pytest.raises(InvalidInput, match="Did you mean 'cases'"):
        clean.panel.series(["case"])
