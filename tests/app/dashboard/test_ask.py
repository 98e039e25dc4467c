"""The answer is to the question that was asked. Each test begins on the opening page."""

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE

LIFT = {"op": "remove", "policy": "masks", "start": "2021-05-01", "end": "2021-05-26"}


def told(answer, outcome="cases"):
    return [one["text"] for one in answer["cautions"] if one["outcome"] in (None, outcome)]


def test_it_opens_on_a_marked_example_in_the_words_and_numbers_of_the_api(server, tab):
    page, answer = tab.start().page, server.ask(tab.scenario)
    summary, series = answer["summary"]["cases"], answer["series"]["cases"]
    assert summary["effect"]["median"] != 0
    expect(page.locator(".question")).to_contain_text("An example")
    assert page.locator(".edits .text").all_inner_texts() == answer["question"]["edits"]
    assert (tab.sentence, tab.cautions()) == (summary["sentence"], told(answer))
    drawn = {trace.get("name"): trace["y"] for trace in tab.traces("Observed, baseline")}
    assert drawn["Baseline"] == series["baseline"]["median"]
    assert drawn["Scenario"] == series["scenario"]["median"]
    assert drawn["Cumulative effect"] == series["cumulative_effect"]["median"]
    assert drawn["Observed"][-5:] == [count for count in series["observed"] if count][-5:]

    tab.press("Deaths").press("Per 100,000")
    rates = answer["summary"]["deaths"]["per_100k"]
    assert (tab.sentence, tab.cautions()) == (rates["sentence"], told(answer, "deaths"))
    expect(page.locator(".headline dd").first).to_contain_text(
        rates["figures"]["baseline"]["value"]
    )
    expect(page.get_by_text("Deaths per 100,000, with 90%")).to_be_visible()
    listed = page.locator(".ranking strong").all_inner_texts()
    assert listed == [region["effect"]["value"] for region in rates["most_affected"]]
    total = answer["series"]["deaths"]["cumulative_effect"]["median"][-1]
    drawn = tab.traces("Observed, baseline")[-1]["y"][-1]
    assert drawn == pytest.approx(1e5 * total / rates["population"])


def test_the_first_edit_replaces_the_example_and_window_and_curves_follow_it(server, tab):
    page = tab.start().choose("Bramfield").answered().page
    page.reload()
    tab.answered().edit(**LIFT)
    asked = {"model": "demo@1", "dataset": "demo@1", "edits": [LIFT | {"regions": ["R09"]}]}
    assert tab.scenario == asked
    assert tab.sentence == server.ask(asked)["summary"]["cases"]["sentence"]
    expect(page.locator(".question")).not_to_contain_text("example")

    page.get_by_title("Change this edit").click()
    tab.choose("Bramfield", "R01", within="dialog").apply(start="2021-08-01", end="2021-12-31")
    assert tab.scenario.keys() == asked.keys()
    assert server.ask(tab.scenario)["end"] >= "2021-12-31"
    expect(page.get_by_label("Region of the curves")).to_have_value("R01")

    page.get_by_role("button", name="Window:").click()
    tab.apply(end="2021-06-01").edit(op="add", policy="schools_closed", start="2021-09-01")
    assert tab.scenario["end"] == "2021-06-01"
    assert "end" not in tab.press("Let the window follow the edits").answered().scenario


def test_a_swap_is_one_edit_that_keeps_both_policies_and_reopens_whole(tab):
    page = tab.start().choose("Bramfield", "R01", "R02").page
    tab.edit(op="swap", policy="masks", other="schools_closed")
    (swap,) = tab.scenario["edits"]
    assert (swap["regions"], swap["keep_length"]) == (["R01", "R02", "R09"], True)
    page.get_by_title("Change this edit").click()
    assert tab.apply().scenario["edits"] == [swap]
    tab.choose("R01", "R02").answered()
    assert tab.spans("masks")[0] == "Masks from 3 Feb 2021 to 22 Mar 2021"
    assert tab.spans("schools_closed")[0].startswith("Schools closed from 28 Jan 2021")


def test_a_refused_or_unanswered_change_leaves_the_page_as_it_was(server, tab):
    page = tab.start().choose("Bramfield").edit(**LIFT).page
    before = (tab.scenario, tab.sentence, tab.spans("masks"))
    page.get_by_role("button", name="Window:").click()
    tab.fill(end="2031-01-01").press("Apply")
    expect(page.locator("dialog").get_by_role("alert")).to_contain_text("Use a date from")
    assert tab.press("Close").refused(422) == 1

    page.context.set_offline(True)
    tab.bars("masks").first.press("Delete")
    expect(page.get_by_role("alert")).to_contain_text("That change was not made")
    page.context.set_offline(False)
    assert (tab.scenario, tab.sentence, tab.spans("masks")) == before
    assert len(tab.press("Try again").answered().scenario["edits"]) == 2
    assert tab.refused("INTERNET_DISCONNECTED")

    held, late = [], server.ask(before[0])
    page.route("**/v1/scenarios", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/scenarios"):
        tab.press("Undo")
    expect(page.get_by_role("button", name="Brief")).to_be_disabled()
    newer = tab.press("Redo").answered().sentence
    held[0].fulfill(json=late)
    page.wait_for_timeout(200)
    assert tab.sentence == newer != before[1]


def test_packages_doses_assumptions_rules_thresholds_and_costs_reach_the_answer(server, tab):
    page = tab.start().press("New edit").fill(op="scale", policy=" ", start="2021-05-01").page
    for name in "Masks", "Schools closed":
        page.locator("dialog").get_by_label(name, exact=True).check()
    tab.apply().edit(op="assume", name="a new strain", low=1.1, high=1.3, start="2021-06-01")
    tab.edit(op="rule", policy="masks", on_above=200, off_below=50, start="2021-06-01")
    tab.press("Costs").page.get_by_label("Daily cost per region").first.fill("10")
    tab.apply().page.get_by_text("Peak, capacity and R").click()
    tab.fill(".capacity", threshold=3000, generation_days=5).press("Show")
    expect(page.locator(".capacity")).to_contain_text("Scenario R")

    answer = server.ask(tab.answered().scenario)
    scale, assume, rule = answer["request"]["edits"]
    assert (scale["policy"], scale["factor"]) == (["masks", "schools_closed"], 0.5)
    assert (assume["ratio"], rule["on_above"], rule["off_below"]) == ([1.1, 1.3], 200, 50)
    assert tab.cautions() == told(answer)
    summary = answer["summary"]["cases"]
    for text in answer["rules"][0]["sentence"], summary["figures"]["cost"]["value"]:
        expect(page.locator(".headline")).to_contain_text(text)
    expect(page.locator(".capacity")).to_contain_text(
        summary["figures"]["days_above_scenario"]["value"]
    )
    drawn = {trace.get("name"): trace["y"] for trace in tab.traces("Observed, baseline")}
    assert drawn["Smoothed peak"] == [
        summary["peak"][name]["median"] for name in ("baseline", "scenario")
    ]
    assert page.locator(".ask whatif-chart").evaluate("c => c.layout.shapes.at(-1).y0") == 3000


def test_every_view_fits_a_phone(tab):
    tab.page.set_viewport_size(PHONE)
    tab.start().press("Add to comparison")
    for view in "Compare", "Timing", "Attribution", "Plans", "Data", "Models", "Jobs", "Ask":
        expect(tab.go(view).page).to_have_title(f"{view} · whatif")
        expect(tab.page.locator(".busy, .progress, [data-stage=pending]")).to_have_count(0)
        assert tab.page.get_by_role("alert").all_inner_texts() == []
        assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], view
