"""In the demo world's R09, masks are on from 28 January to 16 March and 27 April to 26 May."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.brief.test_words import EDITS
from tests.browser import PHONE
from tests.servers import lift_masks

UNEDITED = {"model": "demo", "edits": []}
WINTER = "Masks from 28 January 2021 to 16 March 2021"
SPRING = "Masks from 27 April 2021 to 26 May 2021"
OBSERVED_DAYS = 240


@pytest.fixture
def bramfield(tab):
    return tab.open(UNEDITED, regions=["R09"])


def pixels(tab, days):
    """Measured from the line that marks the end of the data."""
    percent = tab.page.locator(".timeline").evaluate("e => e.style.getPropertyValue('--as-of')")
    width = tab.page.locator(".track").first.bounding_box()["width"]
    return days * width * float(percent.rstrip("%")) / 100 / OBSERVED_DAYS


def test_it_opens_on_a_worked_example_drawn_from_the_answer(server, tab):
    answer = server.ask(tab.open({"model": "demo"}).scenario)
    series = answer["series"]["cases"]
    assert answer["summary"]["cases"]["effect"]["median"] != 0
    assert tab.sentence == answer["summary"]["cases"]["sentence"]
    expect(tab.page.get_by_label("Evidence")).to_contain_text("Weak evidence")
    drawn = {trace.get("name"): trace["y"] for trace in tab.traces("Observed, baseline")}
    assert drawn["Baseline"] == series["baseline"]["median"]
    assert drawn["Scenario"] == series["scenario"]["median"]
    assert drawn["Cumulative effect"] == series["cumulative_effect"]["median"]
    assert drawn["Observed"][-5:] == series["observed"][-5:]

    tab.press("Deaths").press("Per 100,000")
    assert tab.sentence == answer["summary"]["deaths"]["sentence"]
    people = sum(answer["regions"]["deaths"]["population"])
    total = answer["series"]["deaths"]["cumulative_effect"]["median"][-1]
    assert tab.traces("Observed, baseline")[-1]["y"][-1] == pytest.approx(1e5 * total / people)


def test_dragging_a_start_again_amends_one_edit_and_undo_steps_back(server, bramfield):
    tab, grip = bramfield, bramfield.bars("masks").nth(1).locator(".start")
    tab.drag(grip, pixels(tab, -14)).answered()
    assert tab.spans("masks") == [WINTER, "Masks from 13 April 2021 to 26 May 2021"]
    earlier = server.ask(tab.scenario)
    assert tab.sentence == earlier["summary"]["cases"]["sentence"]

    tab.drag(grip, pixels(tab, 7)).answered()
    assert [(edit["op"], edit["days"]) for edit in tab.scenario["edits"]] == [("shift", -7)]
    assert tab.scenario["end"] == earlier["end"]
    assert tab.press("Undo").answered().sentence == earlier["summary"]["cases"]["sentence"]
    tab.page.keyboard.press("Control+z")
    assert tab.answered().spans("masks") == [WINTER, SPRING]
    assert tab.press("Redo").answered().scenario["edits"][0]["days"] == -14


def test_a_span_can_be_moved_lengthened_shortened_and_drawn(bramfield):
    tab, spring = bramfield, bramfield.bars("masks").nth(1)
    tab.drag(spring, pixels(tab, 10)).answered()
    assert tab.spans("masks")[1] == "Masks from 7 May 2021 to 5 June 2021"
    tab.drag(spring.locator(".end"), pixels(tab, 20)).answered()
    assert tab.spans("masks")[1] == "Masks from 7 May 2021 to 25 June 2021"
    tab.drag(tab.bars("masks").first.locator(".end"), pixels(tab, -6)).answered()
    assert tab.spans("masks")[0] == "Masks from 28 January 2021 to 10 March 2021"
    track = tab.page.locator("[data-policy=masks] .track")
    tab.drag(
        track, pixels(tab, 9), across=pixels(tab, 250.5) / track.bounding_box()["width"]
    ).answered()
    assert tab.spans("masks")[2] == "Masks from 10 September 2021 to 19 September 2021"
    assert tab.scenario["end"] > "2021-09-19"


def test_a_finger_drags_a_bar_sideways_and_scrolls_over_it_without_editing(tab):
    tab.page.set_viewport_size(PHONE)
    grip = tab.open(UNEDITED, regions=["R09"]).bars("masks").nth(1).locator(".start")
    tab.swipe(grip, right=pixels(tab, -28)).answered()
    assert tab.spans("masks") == [WINTER, "Masks from 30 March 2021 to 26 May 2021"]
    edited, scrolled = tab.scenario, tab.page.evaluate("scrollY")
    tab.swipe(grip, right=8, down=-120)
    assert tab.page.evaluate("scrollY") > scrolled
    assert tab.answered().scenario == edited


def test_a_listed_order_is_kept_when_its_form_is_applied_again(tab):
    order = {"op": "reorder", "policies": ["schools_closed", "masks"], "gap_days": 7}
    tab.open({"model": "demo", "edits": [order]}).page.get_by_title("Change this edit").click()
    tab.page.get_by_label("Move the end too").check()
    assert tab.press("Apply").answered().scenario["edits"] == [order | {"keep_length": True}]


def test_the_keyboard_moves_lifts_adds_and_swaps(bramfield):
    tab, keyboard = bramfield, bramfield.page.keyboard
    tab.bars("masks").nth(1).focus()
    keyboard.press("Shift+ArrowRight")
    expect(tab.bars("masks").nth(1)).to_have_accessible_name(re.compile("from 4 May"))
    keyboard.press("ArrowLeft")
    expect(tab.bars("masks").nth(1)).to_have_accessible_name(re.compile("from 3 May"))
    keyboard.press("Delete")
    assert tab.answered().spans("masks") == [WINTER]

    keyboard.press("Enter")
    tab.page.get_by_label("From", exact=True).fill("2021-07-01")
    keyboard.press("Enter")
    assert tab.answered().spans("masks") == [WINTER, "Masks from 1 July 2021 onward"]

    tab.press("New edit")
    for name, value in ("op", "reorder"), ("policy", "masks"), ("other", "schools_closed"):
        tab.page.select_option(f"dialog [name={name}]", value)
    tab.press("Apply").answered()
    assert tab.spans("masks")[0].startswith("Masks from 3 February")
    assert tab.spans("schools_closed")[0].startswith("Schools closed from 28 January")


def test_one_drag_moves_the_starts_of_all_chosen_regions_and_no_others(server, tab):
    tab.open(UNEDITED).page.get_by_text("All 24 regions").click()
    for name in "oakd", "bram":
        tab.page.get_by_label("Find a region").fill(name)
        tab.page.keyboard.press("Enter")
    tab.page.keyboard.press("Escape")
    tab.drag(tab.bars("masks").first.locator(".start"), pixels(tab, 5)).answered()
    assert tab.scenario["edits"][0]["regions"] == ["R01", "R09"]
    changed = {r for change in server.ask(tab.scenario)["changes"] for r in change["regions"]}
    assert changed == {"R01", "R09"}


def test_a_late_reply_never_overwrites_a_newer_one(server, tab):
    tab.open(lift_masks())
    held = []
    tab.page.route("**/v1/scenarios", lambda route: held.append(route), times=1)
    with tab.page.expect_request("**/v1/scenarios"):
        tab.press("Clear")
    newer = tab.press("Undo").answered().sentence
    assert newer == server.ask(lift_masks())["summary"]["cases"]["sentence"]
    held[0].fulfill(json=server.ask(UNEDITED))
    tab.page.wait_for_timeout(200)
    assert tab.sentence == newer


def test_a_refusal_is_shown_and_nothing_stale_can_be_handed_over(tab):
    page = tab.open(lift_masks()).page
    page.get_by_role("button", name="Window:").click()
    page.get_by_label("Count up to").fill("2031-01-01")
    tab.press("Apply")
    expect(page.get_by_role("alert")).to_contain_text("Use a date from")
    expect(page.get_by_role("button", name="Brief")).to_be_disabled()
    page.get_by_role("alert").get_by_text("Undo").click()
    assert tab.answered().scenario["end"] == "2021-06-11"
    assert tab.refused(422) == 1


def test_edits_read_as_in_the_brief_and_one_that_does_nothing_is_pointed_out(tab):
    page = tab.open({"model": "demo", "edits": list(EDITS.values())}).page
    assert page.locator(".edits .text").all_inner_texts() == list(EDITS)
    expect(page.locator(".notice", has_text="already off")).to_be_visible()


def test_a_forecast_and_a_quick_training_are_pointed_out(server, tab):
    ahead = lift_masks(end="2021-12-31")
    (forecast,) = (note for note in server.ask(ahead)["notes"] if note["kind"] == "forecast")
    notices = tab.open(ahead).page.locator(".notice")
    for told in forecast["text"], "only a quick training":
        expect(notices.filter(has_text=told)).to_be_visible()


def test_every_view_fits_a_phone(tab):
    tab.page.set_viewport_size(PHONE)
    tab.open({"model": "demo"})
    for view in "Compare", "Timing", "Attribution", "Plans", "Data", "Models", "Jobs", "Ask":
        expect(tab.go(view).page).to_have_title(f"{view} · whatif")
        expect(tab.page.locator(".busy, .progress, [data-stage=pending]")).to_have_count(0)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], view
