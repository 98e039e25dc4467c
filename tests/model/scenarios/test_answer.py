import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from model.core.errors import NonFinite
from model.core.scores import QUANTILES
from model.reports.assemble import assemble
from model.reports.tables.rows import COLUMNS, totals
from model.scenarios.answer import Answer
from model.scenarios.numbers.draws import quantiles
from model.scenarios.trajectories import compute
from tests.model.scenarios.toy import Multiplier, answer, card_of, day, edit, panel_of, resolved

PANEL = panel_of([("north", "masks", 20, None)])
LIFT = edit("remove", "masks", 30)


def kinds(found):
    return {note["kind"]: note["text"] for note in found["notes"]}


def test_totals_match_a_case_worked_by_hand():
    found = answer(PANEL, LIFT, end=day(39), forecaster=Multiplier(spill=0.5))
    summary, regions, series = (found[part]["cases"] for part in ("summary", "regions", "series"))
    for bound, size in {"median": 1, "lower": 0.55, "upper": 1.45}.items():
        own, spilt = 1000 * np.expm1(0.2 * size), 2000 * np.expm1(0.1 * size)
        expected = {
            "baseline": 6000,
            "scenario": 6000 + own + spilt,
            "effect": own + spilt,
            "relative_effect": (own + spilt) / 6000,
            "edited_regions": own,
            "spillover": spilt,
        }
        assert {name: summary[name][bound] for name in expected} == pytest.approx(expected, 1e-5)
        assert_allclose(regions["effect"][bound], [own, spilt, 0], 1e-5)
        running = (own + spilt) * np.arange(1, 11) / 10
        assert_allclose(series["cumulative_effect"][bound], running, 1e-5)
    assert summary["probability_of_decrease"] == 0
    assert summary["sentence"] == (
        "About 220 more cases in north by 9 February 2020 (90%: 120 to 340). "
        "Counting spillover, it is about 430 more in all regions (90%: 230 to 650)."
    )
    assert regions["edited"] == [True, False, False]


def test_the_bytes_are_exactly_what_the_schema_describes():
    values = np.ones((100, 3))
    values[95, 0], values[:, 2] = np.nan, 0
    edits = [LIFT, edit("add", "testing", 0, 20, level=0.3), edit("add", "closures", 500)]
    question = resolved(
        panel_of([("north", "masks", 20, None)], values=values), *edits, end=day(110)
    )
    content = assemble(question, compute(question, Multiplier()), "id")
    parsed = Answer.model_validate_json(content, extra="forbid")
    assert parsed.request == question.scenario
    assert {change.kind for change in parsed.changes} >= {"on", "clipped", "after_window", "none"}


def test_observed_totals_stay_exact_past_the_reach_of_float32():
    values = np.full((100, 3), 2**23 + 1)
    found = answer(panel_of(values=values), start=day(0), end=day(120))
    assert found["series"]["cases"]["baseline"]["upper"][:100] == [3 * (2**23 + 1)] * 100
    found = answer(panel_of(values=values), start=day(1), end=day(99))
    assert found["summary"]["cases"]["baseline"]["median"] == 297 * (2**23 + 1)


def test_missing_days_are_estimated_in_totals_and_said_to_be():
    values = np.full((100, 3), 10.0)
    values[98, 1], values[99, :2], values[97] = np.nan, np.nan, np.nan
    found = answer(panel_of(values=values), start=day(96), end=day(100))
    series = found["series"]["cases"]
    assert series["observed"] == [30, None, 20, 10, None]
    assert series["missing"] == [0, 3, 1, 2, 0]
    assert series["baseline"]["median"][:4] == [30, 150, 70, 110]
    assert "cases in the window: 6" in kinds(found)["missing"]
    assert "9 April 2020" in kinds(found)["forecast"]


def test_a_region_with_no_cases_yet_is_unanswerable_and_has_no_relative_effect():
    values = np.ones((100, 3))
    values[:50, 1], values[30:40, 2] = 0, -1
    found = answer(panel_of(values=values), edit("add", "masks", 30), end=day(39))
    regions = found["regions"]["cases"]
    assert regions["unanswerable"] == [False, True, False]
    assert regions["relative_effect"]["median"][1:] == [None, None]
    assert found["summary"]["cases"]["relative_effect"] is None
    assert "south" in kinds(found)["unanswerable"]
    later = answer(panel_of(values=values), edit("add", "masks", 30), end=day(50))
    assert not any(later["regions"]["cases"]["unanswerable"])


def test_an_answer_says_when_it_leans_on_a_declared_direction():
    card = card_of(PANEL, masks={"direction": "decrease"}, closures={"entangled_with": ["masks"]})
    assert "“masks” can only decrease" in kinds(answer(PANEL, LIFT, card=card))["direction"]
    [evidence] = answer(PANEL, LIFT, card=card)["evidence"]
    assert "declared that it can only decrease" in evidence["reasons"][-1]
    assert "direction" in kinds(answer(PANEL, edit("add", "closures"), card=card))
    assert "direction" not in kinds(answer(PANEL, edit("add", "testing"), card=card))


def test_a_policy_that_is_newer_than_the_model_is_noted_once_it_has_begun():
    names = ("closures", "curfew", "masks", "testing")
    newer = panel_of([("north", "curfew", 110, None)], steps=120, policies=names)
    assert "curfew" in kinds(answer(newer, card=card_of(PANEL)))["unknown_policies"]
    assert "unknown_policies" not in kinds(answer(newer, card=card_of(PANEL), as_of=day(109)))


def test_a_window_that_starts_after_the_first_change_says_so():
    found = answer(PANEL, LIFT, start=day(35), end=day(39))
    assert "from 5 February 2020 to 9 February 2020" in found["summary"]["cases"]["sentence"]
    assert "31 January 2020" in kinds(found)["window"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_scenario_that_overflows_fails_alone():
    wild = Multiplier(effects=(200, -0.2, 0))
    edits = [LIFT, edit("add", "closures", 30), LIFT]
    questions = [resolved(PANEL, one, end=day(39)) for one in edits]
    with pytest.raises(NonFinite):
        compute(questions[1], wild)
    first, failed, again = totals(questions, wild)
    assert isinstance(failed, NonFinite)
    assert first == again
    assert all(isinstance(value, COLUMNS[name] | None) for name, value in first[0].items())
    assert first[0]["effect"] == pytest.approx(1000 * np.expm1(0.2))


@given(count=st.integers(1, 200), seed=st.integers(0, 99))
def test_quantiles_agree_with_numpy(count, seed):
    draws = np.random.default_rng(seed).normal(size=(2, 3, count))
    assert_allclose(quantiles(draws, QUANTILES), np.quantile(draws, QUANTILES, axis=-1), atol=1e-12)
