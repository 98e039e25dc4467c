from dataclasses import replace

import numpy as np
import orjson
import pytest

from model.core.outcome import Outcome
from model.reports.figures import chance, exact, signed
from model.reports.preview import preview
from model.reports.words.sentence import Telling
from model.scenarios.answer import Preview
from tests.model.scenarios.toy import (
    DRAWS,
    Multiplier,
    answer,
    card_of,
    day,
    edit,
    panel_of,
    resolved,
)

PANEL = replace(
    panel_of(
        [("north", "masks", 20, None), ("south", "masks", 40, 60), ("north", "testing", 50, 59)]
    ),
    labels={"north": "Oakdale", "south": "Fernmere"},
)
LIFT = edit("remove", "masks", 30)
RULE = edit("rule", "masks", outcome="Cases", on_above=200, off_below=50, shortest_days=14)

EDITS = {
    "Lift every policy in all regions throughout": edit("remove"),
    "Lift “masks” and “testing” in Oakdale and Fernmere up to 31 January 2020": edit(
        "remove", ["Masks", "testing"], end=30, regions=["NORTH", "fernmere"]
    ),
    "Add “masks” at level 0.5 in west on 31 January 2020": edit(
        "add", "masks", 30, 30, level=0.5, regions=["west"]
    ),
    "Hold “masks” at 70% of its strength in all regions throughout": edit(
        "scale", "masks", factor=0.7
    ),
    "Move “masks” 1 day earlier in all regions (for starts from 31 January 2020 onward)": edit(
        "shift", "masks", 30, days=-1, keep_length=True
    ),
    "Move “masks” before “testing”, 7 days apart, in all regions": edit(
        "reorder", policies=["masks", "testing"], gap_days=7
    ),
    "Start “masks” with “testing” in all regions": edit(
        "reorder", policies=["masks", "testing"], gap_days=0, keep_length=False
    ),
    "Swap “masks” and “testing” in all regions": edit("swap", policies=["masks", "testing"]),
    "Assume that “a strain” multiplies transmission by 1.3 to 1.75 in all regions throughout": edit(
        "assume", name="a strain", ratio=[1.3, 1.75]
    ),
    "Impose “masks” when the figure for cases passes 200 per 100,000 in a week, for at least 14 "
    "days each time, and lift it when that falls under 50, in all regions throughout": RULE,
}


def previewed(*edits, panel=PANEL, **fields):
    content = preview(resolved(panel, *edits, **fields))
    Preview.model_validate_json(content, extra="forbid")
    return orjson.loads(content)


def told(found):
    return {
        kind: " ".join(c["text"] for c in found["cautions"] if c["kind"] == kind)
        for kind in {c["kind"] for c in found["cautions"]}
    }


def test_every_kind_of_edit_reads_as_an_instruction():
    assert previewed(*EDITS.values())["question"]["edits"] == list(EDITS)


def test_a_question_hides_no_region_however_many_it_names():
    names = tuple(f"place {n}" for n in range(30))
    found = previewed(edit("remove", regions=names[:20]), panel=panel_of(regions=names))
    assert all(name in found["question"]["text"] for name in names[:20])
    one = panel_of([(names[0], "masks", 20, None)], regions=names)
    assert "other than place 0" in told(previewed(edit("remove"), panel=one))["unchanged"]


@pytest.mark.parametrize(
    ("form", "value", "text"),
    [
        (signed, 41_499, "+41,000"),
        (signed, -99.7, "\N{MINUS SIGN}100"),
        (signed, 2.04, "+2"),
        (signed, 0.000_123, "+0.00012"),
        (signed, -0.0, "0"),
        (exact, 1997.0, "1,997"),
        (chance, 115 / 128, "89%"),
        (chance, 0.29, "29%"),
        (chance, 1, "over 99%"),
    ],
)
def test_a_figure_claims_no_more_than_is_known(form, value, text):
    assert form(value) == text


@pytest.mark.parametrize(
    ("outcome", "effect", "sentence"),
    [
        ("cases", (41234, 12499, 76800), "About 41,000 more cases by {} (90%: 12,000 to 77,000)."),
        ("new_cases", (-30, -99.7, -4.26), "About 30 fewer new cases by {} (90%: 4.3 to 100)."),
        ("volume", (-0.5, -1, -0.012), "About 0.5 less volume by {} (90%: 0.012 to 1)."),
        ("cases", (0, 0, 0), "No change in cases by {}."),
        (
            "cases",
            (40, -120, 200),
            "No clear change in cases by {}: about 40 more (90%: 120 fewer to 200 more).",
        ),
    ],
)
def test_the_sentence_claims_no_more_than_the_interval(outcome, effect, sentence):
    question = resolved(PANEL, edit("add", "closures", 30), end=day(39))
    numbers = {"effect": dict(zip(("median", "lower", "upper"), effect, strict=True))}
    found = Telling(question, Outcome(name=outcome)).sentence(numbers)
    assert found == sentence.format("9 February 2020")


@pytest.mark.parametrize(
    ("first", "begins"), [(90, "As recorded: about 3,000 cases"), (100, "With policies as they")]
)
def test_with_no_edit_the_sentence_gives_the_total_and_not_a_lack_of_change(first, begins):
    flat = panel_of(values=np.full((100, 3), 100))
    found = answer(flat, start=day(first), end=day(first + 9))
    assert found["summary"]["cases"]["sentence"].startswith(begins)


def test_no_spillover_is_not_passed_off_as_a_finding_where_there_are_no_flows():
    found = answer(PANEL, LIFT, over=["west"])
    assert "spillover is assumed to be zero" in told(found)["unchanged"]
    assert "no flows" in " ".join(answer(PANEL, LIFT)["assumptions"])


def test_per_100k_divides_each_figure_by_the_people_that_it_is_about():
    summary = answer(PANEL, LIFT, end=day(39))["summary"]["cases"]
    told = summary["per_100k"]
    assert told["sentence"].startswith("About 22 more cases per 100,000 people in Oakdale")
    assert (summary["figures"]["effect"]["value"], told["figures"]["effect"]["value"]) == (
        "+220",
        "+7.4",
    )
    assert told["figures"]["edited_regions"]["value"] == "+22"
    assert [(one["name"], one["effect"]["value"]) for one in told["most_affected"]] == [
        ("Oakdale", "+22")
    ]
    unknown = replace(PANEL, population=np.array([1e6, np.nan, 1e6], np.float32))
    assert answer(unknown, LIFT)["summary"]["cases"]["per_100k"] is None


def test_an_edit_that_was_already_so_has_no_grade_and_says_why():
    found = answer(PANEL, edit("add", "masks", 30, regions=["north"]))
    assert found["summary"]["cases"]["grade"] is None
    assert (
        "No change to “masks” in Oakdale: it was already on in that period."
        in told(found)["unchanged"]
    )


@pytest.mark.parametrize(
    ("edits", "kind", "says"),
    [
        ([edit("add", "masks", 51, 70, regions=["south"])], "unchanged", "already on for 50%"),
        (
            [edit("swap", policies=["masks", "testing"])],
            "unchanged",
            "in Fernmere and west: not all",
        ),
        ([edit("shift", "masks", days=-15)], "clipped", "1 of the 2 changes begins before 11 Jan"),
        ([edit("add", "closures", 95)], "after_window", "All 3 changes begin after 31 March 2020"),
        ([edit("assume", None, 95, name="x", ratio=[1, 2])], "after_window", "The change begins"),
        ([edit("assume", name="x", ratio=[1, 2])], "assumed", "assumes that “x” multiplies"),
    ],
)
def test_what_an_answer_leaves_out_or_takes_for_granted_is_a_caution(edits, kind, says):
    assert says in told(previewed(*edits, end=day(90)))[kind]


def test_a_plain_answer_has_no_caution_unless_its_forecast_is_untested_or_its_model_old():
    plain = edit("add", "masks", 61, 70, regions=["south"])
    assert answer(PANEL, plain, end=day(70))["cautions"] == []
    assert "never tested" in told(answer(PANEL, plain, end=day(120)))["forecast"]
    old = card_of(PANEL, about={"release": "0.2"})
    assert told(answer(PANEL, plain, end=day(70), card=old)) == {"retrain": old.retrain}


@pytest.mark.parametrize(("doubt", "unclear"), [(3, True), (0.5, False)])
def test_an_interval_that_holds_zero_is_not_left_to_read_as_no_effect(doubt, unclear):
    assert ("sign" in told(answer(PANEL, LIFT, forecaster=Multiplier(doubt=doubt)))) == unclear


def test_the_weakest_changed_policy_gives_the_grade():
    card = card_of(PANEL, testing={"grade": "none"}, masks={"grade": "weak"})
    both = edit("remove", ["masks", "testing"])
    assert "cannot support" in told(answer(PANEL, both, card=card, end=day(70)))["evidence"]
    assert "is weak" in told(answer(PANEL, both, card=card, end=day(45)))["evidence"]


@pytest.mark.parametrize(("times", "differ"), [(5, True), (1.1, False)])
def test_two_readings_are_given_only_where_they_differ_much(times, differ):
    model = Multiplier(doubt=0.1)
    model.credited = np.arange(DRAWS) % 2 == 1
    model.effects[:, model.credited] *= times
    found = answer(PANEL, edit("add", "closures", 30), end=day(39), forecaster=model)
    summary = found["summary"]["cases"]
    assert ("early regions with late ones gives about 2,000 fewer" in summary["sentence"]) == differ
    assert ("the season" in told(found).get("readings", "")) == differ
    assert summary["grade"] == ("weak" if differ else "good")
    if differ:
        assert "two ways" in found["evidence"][0]["reasons"][0]
        assert summary["readings"]["credited"]["median"] == pytest.approx(6000 * np.expm1(-2), 1e-3)
        assert summary["figures"]["credited"]["value"] == "\N{MINUS SIGN}5,200"


@pytest.mark.parametrize(("size", "grade"), [(0.3, "weak"), (0.01, "good")])
def test_good_evidence_never_stands_over_a_large_effect_of_unknown_sign(size, grade):
    model = Multiplier()
    model.effects[:] = np.linspace(-size, size, DRAWS)
    found = answer(PANEL, edit("add", "closures", 30), end=day(39), forecaster=model)
    assert found["summary"]["cases"]["grade"] == found["evidence"][0]["grade"] == grade


def test_the_previewed_calendar_is_the_one_that_the_model_sees():
    # Days 99 to 101 are three days of one week, and days 106 to 116 turn two weeks.
    weekly = panel_of(
        [("north", "masks", 99, 101), ("south", "masks", 106, 116)], steps=30, step="week"
    )
    calendar = previewed(edit("add", "testing", regions=["west"]), panel=weekly)["calendar"]
    masks = {
        "policy": "masks",
        "regions": ["south"],
        "start": day(106),
        "end": day(119),
        "level": 1,
    }
    assert calendar["baseline"] == [masks]
    assert calendar["scenario"] == [
        {"policy": "testing", "regions": ["west"], "start": day(64), "end": None, "level": 1},
        masks,
    ]
