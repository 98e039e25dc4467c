"""In the demo world's R09, masks are on from 28 January to 16 March and 27 April to 26 May."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE

WINTER = "Masks from 28 Jan 2021 to 16 Mar 2021"
SPRING = "Masks from 27 Apr 2021 to 26 May 2021"
OBSERVED_DAYS = 240


@pytest.fixture
def bramfield(tab):
    return tab.start().choose("Bramfield").answered()


def pixels(tab, days):
    """Measured from the line that marks the end of the data."""
    percent = tab.page.locator(".timeline").evaluate("e => e.style.getPropertyValue('--as-of')")
    width = tab.page.locator(".track").first.bounding_box()["width"]
    return days * width * float(percent.rstrip("%")) / 100 / OBSERVED_DAYS


def test_dragging_a_start_again_amends_one_edit_and_undo_steps_back(server, bramfield):
    tab, grip = bramfield, bramfield.bars("masks").nth(1).locator(".start")
    tab.drag(grip, pixels(tab, -14)).answered()
    assert tab.spans("masks") == [WINTER, "Masks from 13 Apr 2021 to 26 May 2021"]
    earlier = server.ask(tab.scenario)
    assert tab.sentence == earlier["summary"]["cases"]["sentence"]

    tab.drag(grip, pixels(tab, 7)).answered()
    assert [(edit["op"], edit["days"]) for edit in tab.scenario["edits"]] == [("shift", -7)]
    assert tab.press("Undo").answered().sentence == earlier["summary"]["cases"]["sentence"]
    tab.page.keyboard.press("Control+z")
    assert tab.answered().spans("masks") == [WINTER, SPRING]
    expect(tab.page.get_by_text("Your first edit replaces this example")).to_be_visible()

    tab.choose("R01").drag(tab.bars("masks").first.locator(".start"), pixels(tab, 5)).answered()
    (edit,) = tab.scenario["edits"]
    changed = {r for change in server.ask(tab.scenario)["changes"] for r in change["regions"]}
    assert edit["regions"] == sorted(changed) == ["R01", "R09"]


def test_a_span_can_be_moved_lengthened_shortened_and_drawn(bramfield):
    tab, spring = bramfield, bramfield.bars("masks").nth(1)
    tab.drag(spring, pixels(tab, 10)).answered()
    assert tab.spans("masks")[1] == "Masks from 7 May 2021 to 5 Jun 2021"
    tab.drag(spring.locator(".end"), pixels(tab, 20)).answered()
    assert tab.spans("masks")[1] == "Masks from 7 May 2021 to 25 Jun 2021"
    tab.drag(tab.bars("masks").first.locator(".end"), pixels(tab, -6)).answered()
    assert tab.spans("masks")[0] == "Masks from 28 Jan 2021 to 10 Mar 2021"
    track = tab.page.locator("[data-policy=masks] .track")
    across = pixels(tab, 250.5) / track.bounding_box()["width"]
    tab.drag(track, pixels(tab, 9), across).answered()
    assert tab.spans("masks")[2] == "Masks from 10 Sep 2021 to 19 Sep 2021"


def test_a_finger_taps_drags_by_three_days_and_scrolls_and_each_does_only_that(bramfield):
    tab, spring = bramfield, bramfield.bars("masks").nth(1)
    tab.page.set_viewport_size(PHONE)
    example = tab.scenario
    # A tap's click comes after its release, and must not land on the form that it opened.
    tab.page.evaluate("addEventListener('click', e => (window.hit = e.target.className), true)")
    tab.swipe(spring, right=3, seconds=0.06)
    expect(tab.page.locator("dialog [name=start]")).to_have_value("2021-04-27")
    assert (tab.page.evaluate("window.hit"), tab.scenario) == ("bar", example)

    tab.press("Close").swipe(spring.locator(".start"), right=pixels(tab, -3)).answered()
    assert tab.spans("masks") == [WINTER, "Masks from 24 Apr 2021 to 26 May 2021"]
    edited, scrolled = tab.scenario, tab.page.evaluate("scrollY")
    tab.swipe(spring, right=8, down=-120)
    assert tab.page.evaluate("scrollY") > scrolled
    assert (tab.answered().scenario, tab.page.locator("dialog").count()) == (edited, 0)


def test_the_keyboard_moves_lifts_and_adds(bramfield):
    tab, keyboard = bramfield, bramfield.page.keyboard
    tab.bars("masks").nth(1).focus()
    keyboard.press("Shift+ArrowRight")
    expect(tab.bars("masks").nth(1)).to_have_accessible_name(re.compile("from 4 May"))
    keyboard.press("ArrowLeft")
    expect(tab.bars("masks").nth(1)).to_have_accessible_name(re.compile("from 3 May"))
    keyboard.press("Delete")
    assert tab.answered().spans("masks") == [WINTER]
    keyboard.press("Enter")
    assert tab.apply(start="2021-07-01").spans("masks") == [WINTER, "Masks from 1 Jul 2021 onward"]
