"""Months, quarters and years, and outcomes that are stocks or rates."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from model.core.errors import InvalidInput
from model.core.outcome import Outcome
from model.core.trained import Trained
from model.decisions.attribution import attribute
from model.decisions.recommendation import recommend
from model.decisions.request import AttributionRequest, RecommendationRequest
from model.reports.tables import hubverse
from model.reports.tables.rows import totals
from tests.model.scenarios.toy import Multiplier, answer, card_of, edit, panel_of, resolved

LONG_STEPS = ["month", "quarter", "year"]
ADDS = Multiplier(effects=(-4, -2, -1), adds=True)


def since(year):
    return (date(year, 1, 1) - date(2019, 12, 31)).days


def yearly(kind="rate", link="identity", unit=1):
    """From 2019 to 2038. North has had masks since 2030, and south since 2035."""
    spans = [("north", "masks", since(2030), None), ("south", "masks", since(2035), None)]
    panel = panel_of(spans, steps=20, step="year", values=np.tile([-5, 10, 20], (20, 1)) * unit)
    panel = replace(panel, population=np.array([1e6, 1e6, 2e6], np.float32))
    about = {
        "dynamics": "persistence",
        "outcome_types": [Outcome(name="cases", kind=kind, link=link, people=False)],
    }
    return panel, card_of(panel, 3, about, masks={"longest_off_days": 9999})


def test_a_rate_is_averaged_by_population_and_may_be_negative():
    panel, card = yearly()
    found = answer(panel, edit("remove"), card=card, forecaster=ADDS)
    cases = found["summary"]["cases"]
    assert (found["start"], found["end"]) == ("2030-12-31", "2038-12-31")
    assert cases["baseline"]["median"] == pytest.approx(11.25)
    assert found["series"]["cases"]["observed"] == [11.25] * 9
    assert cases["effect"]["median"] == pytest.approx(2 * (9 + 4) / 9 / 4)
    assert found["series"]["cases"]["cumulative_effect"]["median"][4] == pytest.approx(0.5)
    assert cases["average_effect"] == pytest.approx({"median": 2, "lower": 1.1, "upper": 2.9})
    assert found["regions"]["cases"]["relative_effect"]["median"][0] is None
    assert not any(found["regions"]["cases"]["unanswerable"])
    assert (cases["per_100k"], cases["growth"], cases["unit"]) == (None, None, "Average cases")


def test_no_percentage_is_shown_of_a_rate_that_falls_under_zero():
    panel, card = yearly()
    signed = Outcome(name="cases", kind="rate", link="identity", signed=True, people=False)
    card = card.model_copy(update={"outcome_types": [signed]})
    told = answer(panel, edit("remove"), card=card, forecaster=ADDS)["summary"]["cases"]
    assert not {"relative_effect", "relative_in_edited"} & told["figures"].keys()
    assert [region["relative_effect"] for region in told["most_affected"]] == [None, None]


def test_the_default_window_follows_a_law_that_begins_in_the_future_for_ten_years():
    panel, card = yearly()
    edits = edit("remove", "masks"), edit("add", "testing", since(2040))
    assert answer(panel, *edits, card=card, forecaster=ADDS)["end"] == "2049-12-31"


def test_one_treated_region_leads_the_sentence_in_the_steps_own_words():
    panel, card = yearly()
    sooner = edit("shift", "masks", days=-1095, regions=["north"])
    found = answer(panel, sooner, card=card, forecaster=ADDS, end="2029-12-31")
    assert found["question"]["edits"] == ["Start “masks” 3 years earlier in north"]
    assert found["summary"]["cases"]["sentence"] == (
        "Cases in north: about 2 lower on average from 2027 to 2029 (90%: 1.1 to 2.9)."
    )
    assert found["series"]["cases"]["edited_regions"]["scenario"]["median"] == [-7] * 3
    assert found["changes"][0]["description"] == "“masks” is on in north from 2027 to 2029."


def test_a_stock_is_averaged_over_time_and_summed_over_regions_alone_or_in_a_batch():
    panel = panel_of()
    card = card_of(panel, about={"outcome_types": [Outcome(name="cases", kind="stock")]})
    fields = {"card": card, "end": "2020-02-09"}
    cases = answer(panel, edit("add", "masks", 30), **fields)["summary"]["cases"]
    assert cases["baseline"]["median"] == pytest.approx(600)
    assert cases["sentence"].startswith("About 110 fewer cases on average from 31 January 2020 to")
    [[row]] = totals([resolved(panel, edit("add", "masks", 30), **fields)], Multiplier())
    assert row["effect"] == pytest.approx(cases["effect"]["median"], 1e-5)


@pytest.mark.parametrize("kind", ["count", "stock", "rate"])
def test_law_13_changing_an_outcomes_unit_changes_answers_by_that_unit_and_no_more(kind):
    found = []
    for unit in 1, 1 / 1024:
        panel, card = yearly(kind, "log", unit)
        asked = {"card": card, "thresholds": {"cases": 12 * unit}}
        cases = answer(panel, edit("remove"), **asked)["summary"]["cases"]
        scaled = [cases["effect"], cases["average_effect"], cases["peak"]["scenario"]]
        same = [cases["relative_effect"], cases["days_above"]["scenario"]]
        found.append([v / unit for one in scaled for v in one.values()] + same)
    assert found[0] == found[1]


@pytest.mark.parametrize("step", LONG_STEPS)
@settings(max_examples=25)
@given(
    start=st.floats(12, 20),
    length=st.floats(2, 6),
    steps=st.integers(-6, 6),
    rounded=st.booleans(),
)
def test_a_shift_of_about_whole_steps_moves_whole_steps(step, start, length, steps, rounded):
    days = panel_of(step=step).grid.mean_days
    span = ("north", "masks", round(start * days), round((start + length) * days))
    panel = panel_of([span], steps=40, step=step)
    moved = steps * int(days) if rounded else round(steps * days)
    shift = edit("shift", days=moved, keep_length=True)
    found = resolved(panel, shift, card=card_of(panel, 3), end=panel.last)
    assert_array_equal(found.calendar(), np.roll(panel.calendar, steps, axis=0))


@pytest.mark.parametrize("step", LONG_STEPS)
@settings(max_examples=25)
@given(cuts=st.lists(st.floats(3, 12), min_size=4, max_size=4).map(sorted))
def test_edits_turn_the_steps_that_the_same_days_would_turn_in_the_data(step, cuts):
    grid = panel_of(step=step).grid
    a, b, c, d = (round(cut * grid.mean_days) for cut in cuts)
    spans = [("north", "masks", a, b, 2.0), ("north", "masks", c + 1, d + 1, 1.0)]
    dates = [[str(np.datetime64(grid.first) + day) for day in span[2:4]] for span in spans]
    edits = [
        edit("add", "masks", regions=["north"], level=span[4]) | {"start": start, "end": end}
        for span, (start, end) in zip(spans, dates, strict=True)
    ]
    empty = panel_of(steps=15, step=step)
    found = resolved(empty, *edits, card=card_of(empty, 3), end=empty.last)
    assert_array_equal(found.calendar(), panel_of(spans, steps=15, step=step).calendar)


def test_defaults_and_limits_follow_the_step():
    panel, card = yearly()
    ahead = resolved(panel, {"op": "add", "policy": "masks", "start": "2039-01-01"}, card=card)
    assert (ahead.start.year, ahead.end.year) == (2039, 2048)
    with pytest.raises(InvalidInput, match="over 20 years past"):
        resolved(panel, card=card, end="2059-12-31")
    with pytest.raises(InvalidInput, match="take weeks"):
        hubverse.check(ahead)
    with pytest.raises(InvalidInput, match="has no R"):
        resolved(panel, card=card, generation_days=5)


def test_an_attribution_of_a_rate_is_its_average_and_has_no_log_scale():
    panel, card = yearly()
    request = AttributionRequest(model="toy", start="2035-01-01", regions=["north", "west"])
    found = attribute(request, panel, Trained(ADDS, card), lambda _: None)
    assert found.question == "What the policies did in north and west, 2035 to 2038"
    assert found.outcomes["cases"].count.total.median == pytest.approx(-2 / 3, 1e-5)
    assert found.outcomes["cases"].log is None
    whole = attribute(AttributionRequest(model="toy"), panel, Trained(ADDS, card), lambda _: None)
    assert (whole.start.year, whole.end.year) == (2030, 2038)


def test_attributions_and_plans_caution_about_weak_evidence():
    panel, card = yearly()
    card.policies[1].grade = "weak"
    trained = Trained(ADDS, card)
    shares = attribute(AttributionRequest(model="toy"), panel, trained, lambda _: None)
    assert shares.cautions[0].text == "The evidence for what “masks” did to cases is weak."
    request = RecommendationRequest(model="toy", candidates=[{"policy": "masks"}])
    assert recommend(request, panel, trained, lambda _: None).cautions[0].kind == "evidence"


def test_a_plan_for_a_rate_buys_whole_years_where_most_people_live():
    panel, card = yearly()
    candidates = [{"policy": "closures", "shortest_days": 730}]
    request = RecommendationRequest(model="toy", candidates=candidates, budget=1100)
    best = recommend(request, panel, Trained(ADDS, card), lambda _: None).plans[0]
    [run] = best.scenario.edits
    assert (run.regions, run.end.year - run.start.year) == (("west",), 2)
    assert best.cost == (run.end - run.start).days + 1
    assert best.effect.median == pytest.approx(-4 * 0.5 * 3 / 10, 1e-4)
