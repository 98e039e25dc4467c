from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from model.core.errors import InvalidInput, TooLarge
from model.reports.words.changes import changes
from model.reports.words.notes import unanswerable
from model.scenarios.data.kinship import is_version_of
from model.scenarios.limits import MAX_EDITS
from tests.model.scenarios.toy import HISTORY, card_of, day, edit, panel_of, resolved

PANEL = panel_of(
    [("north", "masks", 20, 60), ("south", "masks", 30, None), ("west", "closures", 0, 40)]
)
LAGGING = card_of(PANEL, about={"lag_days": {"cases": 20}})


@pytest.mark.parametrize(
    ("edits", "fields", "window"),
    [
        ([], {}, (100, 183)),
        ([], {"as_of": day(50)}, (51, 134)),
        ([edit("remove", "masks")], {}, (20, 103)),
        ([edit("remove", "testing")], {}, (100, 183)),
        ([edit("add", "testing")], {}, (HISTORY, HISTORY + 83)),
        ([edit("add", "testing", 300)], {}, (300, 383)),
        ([edit("add", "testing", 800)], {}, (800, 830)),
        ([edit("remove", "masks")], {"start": day(150)}, (150, 233)),
        ([edit("remove", "masks")], {"start": day(0), "end": day(0)}, (0, 0)),
        ([edit("remove", "masks")], {"end": day(25)}, (20, 25)),
        ([], {"end": day(90)}, (7, 90)),
        ([edit("add", "testing", 20, 150)], {}, (20, 151)),
        ([edit("add", "testing", 20), edit("add", "closures", 200)], {}, (20, 201)),
        ([edit("add", "testing", 20) | {"end": "9999-12-31"}], {}, (20, 103)),
        ([edit("shift", "masks", days=120)], {}, (20, 151)),
        ([edit("add", "testing", 20, 150)], {"card": LAGGING}, (20, 190)),
        ([edit("add", "testing", 10, 70)], {"card": LAGGING}, (10, 99)),
    ],
)
def test_the_default_window_is_twelve_weeks_and_reaches_past_the_last_dated_edit(
    edits, fields, window
):
    found = resolved(PANEL, *edits, **fields)
    assert (found.window.start, found.window.end) == window


def test_the_default_window_covers_both_halves_of_a_swap():
    panel = panel_of([("north", "masks", 20, 29), ("north", "testing", 190, 199)], steps=300)
    found = resolved(panel, edit("swap", policies=["masks", "testing"]), card=LAGGING)
    assert (found.window.start, found.window.end) == (20, 230)


def test_a_weekly_window_holds_the_weeks_dated_within_it():
    panel = panel_of(steps=30, step="week")
    found = resolved(panel, start=day(71), end=day(97), as_of=day(146))
    assert [str(d) for d in (found.start, found.end, found.as_of)] == [day(77), day(91), day(140)]
    assert len(resolved(panel).window.steps) == 12


def test_as_of_defaults_to_the_last_day_with_a_report():
    values = np.ones((100, 3))
    values[90:], values[89, 1:] = np.nan, np.nan
    assert str(resolved(panel_of(values=values)).as_of) == day(89)


@pytest.mark.parametrize(
    ("edits", "fields", "field", "says"),
    [
        ([edit("remove", "mask")], {}, "edits.0.policy", "Did you mean 'masks'"),
        ([edit("remove"), edit("remove", regions=["nort"])], {}, "edits.1.regions", "'north'"),
        ([edit("reorder", policies=["masks", "tests"])], {}, "edits.0.policies", "'testing'"),
        ([edit("reorder", policies=["masks", "Masks"])], {}, "edits.0.policies", "twice"),
        ([edit("add", "masks", 5000)], {}, "edits.0.start", f"{day(0)} to {day(830)}"),
        ([edit("add", "masks", end=-1)], {}, "edits.0.end", f"{day(0)} to {day(830)}"),
        ([], {"as_of": day(100)}, "as_of", f"{day(HISTORY - 1)} to {day(99)}"),
        ([], {"as_of": day(HISTORY - 2)}, "as_of", f"{day(HISTORY - 1)} to {day(99)}"),
        ([], {"start": day(-1)}, "start", f"{day(0)} to {day(830)}"),
        ([], {"end": "9999-12-31"}, "end", f"{day(0)} to {day(830)}"),
        ([], {"start": day(50), "end": day(49)}, "end", f"{day(50)} to {day(830)}"),
        ([], {"system": "P1"}, "system", "not a cohort"),
    ],
)
def test_a_mistake_is_refused_with_its_field_and_its_fix(edits, fields, field, says):
    with pytest.raises(InvalidInput, match=says) as refusal:
        resolved(PANEL, *edits, **fields)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("edits", "says"),
    [
        ([edit("remove", region=["north"])], "Did you mean 'regions'"),
        ([edit("add", "masks", 30, 29)], f"Use {day(30)} or later"),
        ([edit("add", "masks", level=0)], "greater than"),
        ([edit("remove", regions=[])], "at least 1"),
        ([edit("remove")] * (MAX_EDITS + 1), f"at most {MAX_EDITS}"),
    ],
)
def test_a_malformed_request_is_refused_before_any_data_is_read(edits, says):
    with pytest.raises(ValidationError, match=says):
        resolved(PANEL, *edits)


def test_an_answer_too_large_for_memory_is_refused_with_an_end_that_works():
    panel = panel_of(steps=20, regions=tuple(map(str, range(5000))))
    with pytest.raises(TooLarge, match=day(299)):
        resolved(panel, start=day(0), end=day(300))
    assert len(resolved(panel, start=day(0), end=day(299)).window.steps) == 300
    assert len(resolved(panel, edit("add", "masks", 10, 700)).window.steps) == 300


def test_a_dataset_that_does_not_fit_the_model_is_refused():
    for other in (replace(PANEL, columns=("deaths",)), panel_of(step="week"), panel_of(steps=5)):
        with pytest.raises(InvalidInput) as refusal:
            resolved(other, card=card_of(PANEL))
        assert refusal.value.field == "dataset"


def test_a_copy_with_later_or_revised_rows_is_a_version_and_other_data_is_not():
    values = np.random.default_rng(0).poisson(50, (130, 3))
    fitted, revised = panel_of(steps=100, values=values[:100]), values + (values > 58)
    assert is_version_of(panel_of(steps=130, values=revised), fitted, "cases")
    assert not is_version_of(panel_of(steps=130, values=values[::-1]), fitted, "cases")
    assert not is_version_of(replace(fitted, regions=("a", "b", "c")), fitted, "cases")


def test_a_cohort_is_asked_about_one_system_at_a_time():
    cohort = replace(PANEL, regions=("a", "b", "a"), systems=("P1", "P1", "P2"))
    with pytest.raises(InvalidInput, match="Name one `system`"):
        resolved(cohort)
    with pytest.raises(InvalidInput, match="Did you mean 'P2'"):
        resolved(cohort, system="P22")
    assert resolved(cohort, system="p2").record.regions.names == ("a",)
    assert resolved(cohort, system="P1").digest != resolved(cohort, system="P2").digest


def test_the_digest_follows_the_calendar_and_not_its_wording():
    def digest(*edits, **fields):
        return resolved(PANEL, *edits, **{"start": day(20), "end": day(70)} | fields).digest

    later = edit("shift", "masks", days=5, regions=["north"])
    alike = [
        digest(later),
        digest(edit("remove", " Masks", 20, 24, regions=["NORTH", "west"])),
        digest(edit("remove", "masks", 22, 24), edit("remove", "masks", 0, 21)),
        digest(later, edit("add", "testing", 71), edit("add", "testing", end=HISTORY - 1)),
    ]
    unlike = [
        digest(),
        digest(later | {"days": 6}),
        digest(later, as_of=day(98)),
        digest(later, start=day(21)),
        digest(later, end=day(71)),
        digest(edit("add", "masks", 20, 24, regions=["north"], level=2)),
    ]
    assert len(set(alike)) == 1
    assert len({*alike, *unlike}) == 1 + len(unlike)


def listing(*edits, panel=PANEL, **fields):
    return [
        (c["kind"], c["policy"], c["regions"], str(c["start"]), str(c["end"]))
        for c in changes(resolved(panel, *edits, **fields))
    ]


def test_changes_list_what_took_effect_what_was_clipped_and_what_came_too_late():
    edits = [
        edit("remove", "masks", 40),
        edit("add", "testing", 5, 15),
        edit("add", "closures", 90),
    ]
    everywhere = ["north", "south", "west"]
    assert listing(*edits, end=day(80)) == [
        ("on", "testing", everywhere, day(HISTORY), day(15)),
        ("off", "masks", ["north"], day(40), day(60)),
        ("off", "masks", ["south"], day(40), "None"),
        ("clipped", "testing", everywhere, day(5), day(HISTORY - 1)),
        ("after_window", "closures", everywhere, day(90), "None"),
        ("none", "masks", ["west"], "None", "None"),
    ]


@pytest.mark.parametrize(
    ("edits", "region", "why"),
    [
        ([edit("remove", "testing")], "north", "already off"),
        ([edit("add", "masks", 25, 35)], "north", "already on"),
        ([edit("shift", "masks", 21, days=3)], "north", "does not begin"),
        ([edit("shift", "closures", days=3)], "west", "no start to move"),
        ([edit("shift", "masks", days=0)], "north", "as they were"),
        ([edit("reorder", policies=["masks", "testing"])], "south", "not all of the policies"),
        ([edit("add", "testing", 30), edit("remove", "testing")], "west", "cancel out"),
    ],
)
def test_changes_say_why_an_edit_did_nothing(edits, region, why):
    [change] = [c for c in changes(resolved(PANEL, *edits)) if region in c["regions"]]
    assert change["kind"] == "none"
    assert why in change["description"]


def test_a_pinned_span_is_told_of_though_a_later_one_moves():
    panel = panel_of([("north", "masks", 0, 20), ("north", "masks", 40, 60)])
    moved, pinned = changes(resolved(panel, edit("shift", "masks", days=2, regions=["north"])))
    assert (moved["kind"], str(moved["start"]), str(moved["end"])) == ("off", day(40), day(41))
    assert (pinned["kind"], pinned["edit"]) == ("none", 0)


def test_a_weekly_change_is_described_by_its_weeks():
    [change] = changes(resolved(panel_of(steps=30, step="week"), edit("add", "masks", 99, 112)))
    assert "the week ending 15 April 2020 to the week ending 22 April 2020" in change["description"]


def test_a_region_without_the_primary_outcome_is_unanswerable_whatever_else_it_reported():
    values = np.ones((100, 3, 2), np.float32)
    values[:, 0, 1] = values[:, 1, 0] = 0
    panel = replace(PANEL, columns=("deaths", "cases"), values=values)
    card = card_of(panel, about={"outcomes": ["cases", "deaths"]})
    assert unanswerable(resolved(panel, card=card)).tolist() == [True, False, False]


def test_too_few_days_of_a_week_are_said_to_change_nothing():
    [change] = changes(resolved(panel_of(steps=30, step="week"), edit("add", "masks", 99, 101)))
    assert "too few days" in change["description"]
