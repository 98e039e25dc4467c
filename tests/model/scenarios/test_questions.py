"""The questions that follow a first answer, worked by hand on the toy model."""

from dataclasses import replace

import numpy as np
import pytest

from model.core.errors import InvalidInput
from model.reports.assemble import assemble
from model.reports.tables.rows import totals
from model.scenarios.answer import Answer
from model.scenarios.calendar.sweep import Swept
from model.scenarios.request import Scenario, Sweep
from model.scenarios.resolve import resolve
from model.scenarios.trajectories import Trajectories, compute
from tests.model.scenarios.toy import Multiplier, answer, card_of, day, edit, panel_of, resolved

SPANS = [("north", "masks", 20, None), ("south", "masks", 25, 60), ("north", "testing", 30, 50)]
PANEL = replace(panel_of(SPANS), groups={"Uplands": ("north", "west")})
MASKS, CLOSURES = edit("add", "masks", 70), edit("add", "closures", 70)
TEN_DAYS = {"start": day(70), "end": day(79)}

# One region of a million people. Cases rise by 10 a day to 500 on day 50, and fall as fast.
WAVE = panel_of(regions=("north",), values=500 - 10 * abs(np.arange(100) - 50)[:, None])
RULE = edit("rule", "closures", 20, outcome="cases", on_above=280, off_below=136.5)


def summary(panel, *edits, **fields):
    return answer(panel, *edits, **fields)["summary"]["cases"]


def test_a_against_b_is_their_paired_difference():
    found = answer(PANEL, CLOSURES, against=[MASKS], **TEN_DAYS)
    cases = found["summary"]["cases"]
    for bound, size in {"median": 1, "lower": 1.45, "upper": 0.55}.items():
        under_b = 1000 + 5000 * np.exp(-0.2 * size)
        assert cases["effect"][bound] == pytest.approx(6000 * np.exp(-0.4 * size) - under_b, 1e-5)
    assert cases["baseline"] == pytest.approx(summary(PANEL, MASKS, **TEN_DAYS)["scenario"])
    assert [item["policy"] for item in found["evidence"]] == ["closures", "masks"]


def test_what_both_worlds_share_is_neither_an_edit_nor_a_doubt():
    strain = edit("assume", None, 70, name="strain", ratio=[1.2, 1.5])
    card = card_of(PANEL, closures={"grade": "none"})
    only_west = edit("add", "masks", 70, regions=["west"])
    found = answer(PANEL, strain, CLOSURES, only_west, against=[strain, CLOSURES], card=card)
    assert found["regions"]["cases"]["edited"] == [False, False, True]
    assert found["summary"]["cases"]["grade"] != "none"


def test_over_covers_only_its_regions():
    found = answer(PANEL, MASKS, over=["south"], **TEN_DAYS)
    cases = found["summary"]["cases"]
    assert cases["baseline"]["median"] == 2000
    assert cases["relative_effect"]["median"] == pytest.approx(np.expm1(-0.2), 1e-5)
    assert cases["sentence"].startswith("About 360 fewer cases in south by")
    assert found["series"]["cases"]["observed"] == [200] * 10


def test_law_12_a_group_is_its_regions_and_a_list_of_policies_one_edit_for_each():
    def numbers(*edits, **fields):
        found = answer(PANEL, *edits, **fields)
        return [found[part] for part in ("summary", "series", "regions", "evidence")]

    both = ["west", "north"]
    grouped = numbers(MASKS | {"regions": ["uplands"]}, over=["Uplands", "west"])
    assert grouped == numbers(MASKS | {"regions": both}, over=both)
    for shape in edit("remove"), edit("shift", days=-7), edit("scale", factor=0.5):
        listed = numbers(shape | {"policy": ["masks", "testing"]})
        assert listed == numbers(shape | {"policy": "masks"}, shape | {"policy": "testing"})
        assert listed[0] == numbers(shape)[0]


def test_a_package_has_the_joint_grade_however_it_is_edited():
    twins = panel_of([("north", "masks", 20, 60), ("north", "closures", 20, 60)])
    card = card_of(
        twins,
        masks={"grade": "none", "entangled_with": ["closures"]},
        closures={"grade": "none", "entangled_with": ["masks"]},
    )
    graded = [
        summary(twins, one, card=card, end=day(70))["grade"]
        for one in (
            edit("shift", days=7),
            edit("scale", factor=0.5),
            edit("shift", "masks", days=7),
        )
    ]
    # Half a level is one that the data never showed.
    assert graded == ["good", "weak", "none"]


def test_peaks_and_days_above_come_from_each_draws_weekly_mean():
    spiked = replace(WAVE, values=WAVE.values + 70 * (np.arange(100) % 7 == 0)[:, None, None])
    found = summary(spiked, edit("add", "closures", 10), end=day(99), thresholds={"Cases": 355})
    height = 510 - 120 / 7
    assert found["peak"]["baseline"]["median"] == pytest.approx(height)
    assert found["peak"]["scenario"]["upper"] == pytest.approx(height * np.exp(-0.4 * 0.55), 1e-5)
    assert found["peak"]["scenario_date"]["median"] == day(50)
    above = found["days_above"]
    assert (above["baseline"]["median"], above["scenario"]["median"]) == (31, 0)
    passing = height * np.exp(-0.4 * np.linspace(0.5, 1.5, 41)) > 355
    assert above["probability_scenario"] == passing.mean()
    assert found["figures"]["probability_above_baseline"]["value"] == "passed"


def test_r_follows_from_the_growth_rate_and_the_generation_time():
    growing = panel_of(regions=("north",), values=100 * np.exp(0.03 * np.arange(100))[:, None])
    found = summary(growing, start=day(20), end=day(90), generation_days=5)
    assert found["growth"]["baseline"]["median"] == pytest.approx(0.03, 1e-4)
    assert found["figures"]["reproduction_baseline"]["value"] == f"{np.exp(0.15):.2f}"
    assert summary(growing)["reproduction"] is None


def test_an_assumed_range_becomes_the_interval():
    strain = edit("assume", None, 70, name="strain", ratio=[1.2, 1.5], regions=["west"])
    found = summary(PANEL, strain, end=day(79))
    assert (found["effect"]["lower"], found["effect"]["upper"]) == pytest.approx((600, 1500), 1e-5)
    assert found["edited_regions"] == found["effect"]
    assert found["grade"] is None


def test_a_rule_counts_per_100k_a_week_and_gives_its_days_in_force_and_their_cost():
    costs = [{"policy": "closures", "cost_per_person_day": 0.01}]
    inert = Multiplier(effects=(0, 0, 0))
    found = answer(WAVE, RULE, end=day(99), costs=costs, forecaster=inert)
    # The week's mean first passes 400 a day on day 44, and first falls under 195 on day 84.
    [rule] = found["rules"]
    assert np.flatnonzero(rule["share"])[[0, -1]].tolist() == [45 - 20, 84 - 20]
    assert rule["sentence"] == "The rule keeps “closures” in force for 40 days in north."
    assert found["cost"]["median"] == pytest.approx(40 * 10_000)
    days = answer(WAVE, RULE, end=day(99))["rules"][0]["days"]
    assert days["lower"] < days["upper"] < 40


def test_cost_per_case_avoided_is_unbounded_where_nothing_may_be_avoided():
    costs = [{"policy": "closures", "cost_per_day": 100}]
    found = summary(PANEL, CLOSURES, costs=costs, **TEN_DAYS)
    per_case = {b: 3000 / (-6000 * np.expm1(-0.4 * s)) for b, s in (("median", 1), ("upper", 0.55))}
    assert {b: found["cost_per_avoided"][b] for b in per_case} == pytest.approx(per_case, 1e-5)
    unsure = summary(PANEL, CLOSURES, costs=costs, forecaster=Multiplier(doubt=2), **TEN_DAYS)
    assert unsure["cost_per_avoided"]["upper"] is None
    assert unsure["figures"]["cost_per_avoided"]["range"].endswith("or more")
    unpriced = answer(PANEL, CLOSURES, MASKS, costs=costs, **TEN_DAYS)["cautions"]
    assert "No price was given for “masks”" in " ".join(one["text"] for one in unpriced)


def test_an_answer_with_everything_fits_the_schema_and_is_the_same_when_cached():
    question = resolved(
        WAVE,
        RULE,
        against=[edit("add", "masks", 30)],
        thresholds={"cases": 300},
        generation_days=5,
        costs=[{"policy": "closures"}, {"policy": "masks"}],
    )
    found = compute(question, Multiplier())
    content = assemble(question, found, "id")
    assert Answer.model_validate_json(content, extra="forbid").request == question.scenario
    assert assemble(question, Trajectories.from_bytes(found.to_bytes()), "id") == content


def test_a_sweep_of_thresholds_gives_each_answers_own_numbers():
    base = Scenario(model="toy", edits=[RULE], end=day(99), thresholds={"cases": 300})
    swept = Swept(base, Sweep(on_above=[150, 280]), WAVE, card := card_of(WAVE))
    [early], [late] = totals([resolve(one, WAVE, card) for one in swept], Multiplier())
    alone = answer(WAVE, RULE, end=day(99), thresholds={"cases": 300})
    assert late["days_in_force"] == alone["rules"][0]["days"]["median"] < early["days_in_force"]
    assert late["days_above"] == alone["summary"]["cases"]["days_above"]["scenario"]["median"]
    assert late["sentence"] == alone["summary"]["cases"]["sentence"]


def test_a_batch_row_covers_its_own_regions_and_carries_its_cautions():
    early = edit("shift", "masks", days=-12)
    asked = [resolved(PANEL, early, over=over, end=day(40)) for over in (["north"], None)]
    [north], [whole] = totals(asked, Multiplier())
    assert north["effect"] == pytest.approx(1000 * np.expm1(-0.2), 1e-5)
    assert whole["effect"] == pytest.approx(3400 * np.expm1(-0.2), 1e-5)
    assert "1 of the 2 changes begins before" in whole["cautions"]


def test_scenarios_that_measure_differently_are_not_cached_as_one():
    ways = [
        {},
        {"over": ["north"]},
        {"against": [MASKS]},
        {"thresholds": {"cases": 1}},
        {"generation_days": 5},
        {"costs": [{"policy": "masks"}]},
    ]
    others = [RULE, RULE | {"on_above": 281}, edit("assume", name="x", ratio=[1, 2])]
    digests = [resolved(PANEL, CLOSURES, **TEN_DAYS, **way).digest for way in ways]
    digests += [resolved(PANEL, CLOSURES, one, **TEN_DAYS).digest for one in others]
    assert len(set(digests)) == len(digests)


@pytest.mark.parametrize(
    ("edits", "fields", "field", "says"),
    [
        ([], {"over": ["Upland"]}, "over", "Did you mean 'Uplands'"),
        ([], {"against": [edit("remove", "mask")]}, "against.0.policy", "Did you mean 'masks'"),
        ([], {"thresholds": {"case": 1}}, "thresholds", "Did you mean 'cases'"),
        ([RULE | {"off_below": 300}], {}, "edits.0.off_below", "Use 280 or less"),
        ([RULE, edit("remove", None, 90)], {}, "edits.1", "Put this edit before the rule"),
        ([RULE], {"population": np.nan}, "edits.0", "needs each region's population"),
    ],
)
def test_a_mistake_in_a_follow_up_is_refused_with_its_field_and_fix(edits, fields, field, says):
    people = np.full(3, fields.pop("population", 1e6), np.float32)
    with pytest.raises(InvalidInput, match=says) as refusal:
        resolved(replace(PANEL, population=people), *edits, **fields)
    assert refusal.value.field == field
