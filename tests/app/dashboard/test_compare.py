import pytest
from playwright.sync_api import expect

from tests.servers import lift_masks, ok


def test_up_to_four_scenarios_are_compared_on_one_window(server, tab):
    pinned = {"model": "demo@1", "dataset": "demo@1"}
    scenarios = [lift_masks(f"2021-05-{day:02}", **pinned) for day in (1, 5, 10, 15)]
    toast = tab.open(scenarios[3], compared=scenarios[:3]).page.locator("#toast")
    for told in "as D", "already":
        tab.press("Add to comparison")
        expect(toast).to_contain_text(told)
    tab.press("Clear").answered().press("Add to comparison")
    expect(toast).to_contain_text("holds four")

    answers = [server.ask(scenario | {"start": "2021-05-01"}) for scenario in scenarios]
    totals = [trace["x"][0] for trace in tab.go("Compare").traces("Total effect")]
    assert totals == [answer["summary"]["cases"]["effect"]["median"] for answer in answers]
    tab.press("Remove")
    expect(tab.page.get_by_role("button", name="Open")).to_have_count(3)
    assert tab.press("Open").answered().scenario["edits"] == scenarios[1]["edits"]


def test_a_point_of_the_timing_curve_opens_with_the_same_effect(server, tab):
    curve = tab.open({"model": "demo"}, "timing").traces("Effect against days")[1]
    effects = dict(zip(curve["x"], curve["y"], strict=True))
    assert effects[0] == 0
    tab.page.get_by_role("row", name="10 days later").get_by_text("Open").click()
    effect = server.ask(tab.answered().scenario)["summary"]["cases"]["effect"]["median"]
    assert effect == pytest.approx(effects[10], rel=1e-4)
    assert effect != 0


def test_the_waterfall_ends_at_the_total_however_it_is_split(server, tab):
    tab.open({"model": "demo"}, "attribution", regions=["R09"]).press("Share it out")
    found = ok(server.post("/v1/attributions", {"model": "demo", "regions": ["R09"]}))
    total = found["outcomes"]["cases"]["count"]["total"]
    for split in "Shapley shares", "Each alone, and interaction":
        (bars,) = tab.press(split).traces("Waterfall")
        assert bars["x"][-1] == pytest.approx(total["mean"])
        assert bars["base"][-2] + bars["x"][-2] == pytest.approx(total["mean"], rel=1e-4)
        assert bars["x"][-1] + bars["error_x"]["array"][-1] == pytest.approx(total["upper"])
    expect(tab.page.get_by_role("heading", name="Cases in Bramfield")).to_be_visible()


def test_plans_keep_to_the_rules_of_the_form_and_open_in_the_editor(server, tab):
    page = tab.open({"model": "demo"}, "plans").page
    page.get_by_label("Budget").fill("300")
    for rules in page.locator(".candidate fieldset:enabled").all():
        rules.get_by_label("Not before").fill("2021-09-10")
        rules.get_by_label("Exclusive group").select_option("B")
    with page.expect_request("**/v1/recommendations") as sent:
        front, _ = tab.press("Search for plans").traces("Cost against effect")
    asked = sent.value.post_data_json
    assert asked["exclusive"] == [[candidate["policy"] for candidate in asked["candidates"]]]
    assert front["x"] == sorted(front["x"])
    assert front["x"][-1] <= 300

    page.locator(".scatterlayer .trace").first.locator(".point").first.click(force=True)
    plan = tab.answered().scenario
    assert min(edit["start"] for edit in plan["edits"]) >= "2021-09-10"
    effect = server.ask(plan)["summary"]["cases"]["effect"]["median"]
    assert effect == pytest.approx(front["y"][0], rel=1e-4)
