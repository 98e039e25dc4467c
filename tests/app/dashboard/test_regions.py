import pytest

BOUNDS = ("lower", "upper")
REOPENED = {"op": "remove", "policy": "schools_closed", "start": "2021-04-01"}


def test_the_map_tells_spillover_and_leads_to_a_regions_own_answer(server, tab):
    page = tab.start().choose("Bramfield").edit(**REOPENED).page
    answer = server.ask(asked := tab.scenario)
    places = page.locator(".map g").evaluate_all("all => all.map(g => g.getAttribute('transform'))")
    assert len(set(places)) == 24
    assert page.locator(".map .edited").all_text_contents() == ["R09"]
    ranked = page.locator(".ranking .name").all_text_contents()
    assert ranked[0] == "Bramfield"
    assert ranked[1].endswith("spillover")

    neighbour = answer["summary"]["cases"]["most_affected"][1]["region"]
    own = server.ask(asked | {"over": [neighbour]})
    page.locator(f"[data-region={neighbour}]").click()
    drawn = {trace.get("name"): trace["y"] for trace in tab.answered().traces("Observed, baseline")}
    series = own["series"]["cases"]
    assert drawn["Scenario"] == pytest.approx(series["scenario"]["median"])
    assert drawn["Cumulative effect"] == pytest.approx(series["cumulative_effect"]["median"])
    assert drawn["Observed"][-5:] == series["observed"][-5:]
    assert tab.sentence == answer["summary"]["cases"]["sentence"]

    assert tab.press("Make this the answer").answered().scenario["over"] == [neighbour]
    assert tab.sentence == own["summary"]["cases"]["sentence"]


def test_the_map_hatches_the_effects_that_could_go_either_way(server, tab):
    policies = server.client.get("/v1/models/demo").json()["policies"]
    slightest = min(policies, key=lambda card: abs(card["effect"]["cases"]["median"]))["policy"]
    seen = set()
    for policy in slightest, "schools_closed":
        tab.page.goto("about:blank")
        answer = server.ask(tab.start().edit(op="add", policy=policy).scenario)
        found = answer["regions"]["cases"]
        for region in (row["region"] for row in answer["summary"]["cases"]["most_affected"][:3]):
            lower, upper = (found["effect"][k][found["region"].index(region)] for k in BOUNDS)
            fill = tab.page.locator(f"[data-region={region}]").get_attribute("fill")
            assert ("hatched" in fill) == (lower <= 0 <= upper)
            seen.add("hatched" in fill)
    assert seen == {True, False}
