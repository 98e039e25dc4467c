"""Compare, Timing, Attribution and Plans keep their questions, and say which one they answer."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.servers import ok

STALE = "The form has changed"
SEARCH = "document.querySelector('main form').requestSubmit()"
LEAVE = "location.hash = 'jobs'"


def at_once(first, *then):
    """A script whose later steps come before any reply to its first, however quick the server."""
    return f"{first}; setTimeout(() => {{ {'; '.join(then)} }})"


@contextmanager
def cancelling(tab):
    with tab.page.expect_response(lambda reply: reply.request.method == "DELETE") as reply:
        yield
    # On a loaded machine the job can end first.
    assert reply.value.ok or tab.refused(409)


def test_options_are_compared_from_the_same_draws_and_outlast_back(server, tab):
    page = tab.start().go("Compare").page
    expect(page.get_by_text("Nothing to compare yet")).to_be_visible()
    tab.go("Ask").answered().edit(op="remove", policy="masks", start="2021-05-01")
    for told in "as A", "already":
        expect(tab.press("Add to comparison").page.locator("#toast")).to_contain_text(told)
    lifted = tab.scenario
    page.get_by_title("Change this edit").click()
    tab.apply(op="add", start="2021-12-01").press("Add to comparison")
    added = tab.scenario
    page.go_back()

    expect(page.get_by_role("row", name="A against B")).to_be_visible()
    tab.fill("main", end="2021-06-11")
    expect(page.get_by_text(STALE)).to_be_visible()
    with page.expect_request("**/v1/comparisons") as sent:
        tab.press("Compare")
    page.reload()
    totals = [trace["x"][0] for trace in tab.traces("Total effect")]
    found = ok(server.post("/v1/comparisons", sent.value.post_data_json))
    assert [option["scenario"]["edits"][0]["op"] for option in found["options"]] == [
        "remove",
        "add",
    ]
    summaries = [option["summary"]["cases"] for option in found["options"]]
    assert totals == pytest.approx([summary["effect"]["median"] for summary in summaries], rel=1e-4)
    expect(page.locator(".verdict h2")).to_have_text(found["sentences"]["cases"])
    a, b = page.locator(".verdict tbody tr").all()
    expect(a).to_contain_text(summaries[0]["figures"]["probability_best"]["value"])
    expect(page.get_by_text("the effect is zero")).to_have_count(1)
    expect(b).to_contain_text("the effect is zero")
    brief = tab.press("Brief").page.frame_locator("iframe")
    expect(brief.locator("h1")).to_have_text(found["sentences"]["cases"])

    tab.press("Close").page.get_by_role("row", name="A against B").get_by_text("Open").click()
    gap = server.ask(tab.answered().scenario)
    assert gap["question"]["edits"] == server.ask(lifted)["question"]["edits"]
    assert gap["question"]["against"] == server.ask(added)["question"]["edits"]
    assert gap["summary"]["cases"]["effect"]["median"] == pytest.approx(totals[0], rel=1e-4)


def test_the_timing_curve_has_whole_weeks_and_its_cautions_and_a_point_opens(server, tab):
    curve = tab.start().go("Timing").traces("Effect against days")[1]
    effects = dict(zip(curve["x"], curve["y"], strict=True))
    assert effects[0] == 0
    assert effects.keys() >= set(range(-28, 29, 7))
    assert any("as history" in text for text in tab.cautions())
    tab.page.get_by_role("row", name="14 days later").get_by_text("Open").click()
    effect = server.ask(tab.answered().scenario)["summary"]["cases"]["effect"]["median"]
    assert effect == pytest.approx(effects[14], rel=1e-4)
    assert effect != 0


@pytest.mark.parametrize(("vary", "ends"), [("on_above", [50, 350]), ("off_below", [0, 200])])
def test_timing_sweeps_either_threshold_of_the_rule_under_ask(server, tab, vary, ends):
    rule = {"op": "rule", "policy": "masks", "outcome": "cases", "on_above": 200, "off_below": 50}
    scenario = {"model": "demo", "edits": [rule | {"start": "2021-05-01"}], "end": "2021-06-11"}
    page = tab.open(scenario).go("Timing").fill("main", vary=vary).press("Draw the curve").page
    page.reload()
    curve = tab.traces("Effect against the threshold")[1]
    assert [curve["x"][0], curve["x"][-1]] == ends
    page.get_by_role("row").last.get_by_text("Open").click()
    assert tab.answered().scenario["edits"] == [scenario["edits"][0] | {vary: ends[1]}]
    effect = server.ask(tab.scenario)["summary"]["cases"]["effect"]["median"]
    assert effect == pytest.approx(curve["y"][-1], rel=1e-4)
    assert effect != curve["y"][0]


def test_an_attribution_adds_up_and_is_there_again_after_a_reload(server, tab):
    page = tab.start().go("Attribution").choose("Bramfield").page
    dates = {"start": "2021-04-15", "end": "2021-05-31", "as_of": "2021-06-30"}
    tab.fill("main", **dates).press("Share it out").traces("Waterfall")
    page.reload()
    found = ok(server.post("/v1/attributions", {"model": "demo", "regions": ["R09"], **dates}))
    total = found["outcomes"]["cases"]["count"]["total"]
    for split in "Shapley shares", "Each alone, and interaction":
        (bars,) = tab.press(split).traces("Waterfall")
        assert bars["x"][-1] == pytest.approx(total["mean"])
        assert bars["base"][-2] + bars["x"][-2] == pytest.approx(total["mean"], rel=1e-4)
        assert bars["x"][-1] + bars["error_x"]["array"][-1] == pytest.approx(total["upper"])
    expect(page.get_by_role("heading", name=found["question"])).to_be_visible()
    tab.choose("R01")
    expect(page.get_by_text(STALE)).to_be_visible()


def test_a_second_search_replaces_the_first_and_leaving_cancels_its_job(server, tab):
    page = tab.start().go("Plans").fill("main", outcome="deaths", budget=5000).page
    for rules in page.locator(".candidate fieldset:enabled").all():
        rules.get_by_label("Not before").fill("2021-09-10")
        rules.get_by_label("Exclusive group").select_option("B")

    with page.expect_request("**/v1/recommendations") as first, cancelling(tab):
        page.evaluate(
            at_once(SEARCH, "document.querySelector('[name=budget]').value = 300", SEARCH)
        )
    front, _ = tab.traces("Cost against effect")
    asked = first.value.post_data_json
    assert asked["exclusive"] == [[candidate["policy"] for candidate in asked["candidates"]]]
    assert asked["budget"] == 5000
    assert front["x"] == sorted(front["x"])
    assert front["x"][-1] <= 300
    expect(page.locator(".verdict .question")).to_contain_text("300")

    page.locator(".scatterlayer .trace").first.locator(".point").first.click(force=True)
    summary = server.ask(plan := tab.answered().scenario)["summary"]["deaths"]
    assert min(edit["start"] for edit in plan["edits"]) >= "2021-09-10"
    assert summary["effect"]["median"] == pytest.approx(front["y"][0], rel=1e-4)
    assert tab.sentence == summary["sentence"]
    page.go_back()
    assert tab.traces("Cost against effect")[0]["x"] == front["x"]

    tab.fill("main", end="2031-01-01").press("Search for plans")
    expect(page.get_by_role("alert")).to_contain_text("Use a date")
    assert tab.refused(422) == 1
    tab.fill("main", end="2022-08-01")
    with page.expect_request("**/v1/recommendations") as again, cancelling(tab):
        page.evaluate(at_once("document.querySelector('.error button').click()", LEAVE))
    assert again.value.post_data_json["end"] == "2022-08-01"
