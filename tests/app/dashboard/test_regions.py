import polars as pl
import pytest
from playwright.sync_api import expect

from app.brief.words import figure
from tests.servers import ok

REOPENED = {
    "model": "demo",
    "edits": [
        {"op": "remove", "policy": "schools_closed", "regions": ["R09"], "start": "2021-04-01"}
    ],
}


def test_the_map_tells_spillover_from_edited_regions(tab):
    page = tab.open(REOPENED).page
    places = page.locator(".map g").evaluate_all("all => all.map(g => g.getAttribute('transform'))")
    assert len(set(places)) == 24
    assert page.locator(".map .edited").all_text_contents() == ["R09"]
    ranked = page.locator(".ranking .name").all_text_contents()
    assert ranked[0] == "Bramfield"
    assert ranked[1].endswith("spillover")


def test_the_map_hatches_the_effects_that_could_go_either_way(server, tab):
    policies = ok(server.client.get("/v1/models/demo"))["policies"]
    slightest = min(policies, key=lambda card: abs(card["effect"]["cases"]["median"]))["policy"]
    seen = set()
    for policy in slightest, "schools_closed":
        scenario = {"model": "demo", "edits": [{"op": "add", "policy": policy}]}
        found = server.ask(scenario)["regions"]["cases"]
        tab.page.goto("about:blank")
        tab.open(scenario)
        largest = pl.DataFrame({"region": found["region"], **found["effect"]}).top_k(
            3, by=pl.col("median").abs()
        )
        for row in largest.iter_rows(named=True):
            fill = tab.page.locator(f"[data-region={row['region']}]").get_attribute("fill")
            assert ("hatched" in fill) == (row["lower"] <= 0 <= row["upper"])
            seen.add("hatched" in fill)
    assert seen == {True, False}


def test_a_region_has_curves_of_its_own_with_the_bounds_of_its_own_draws(server, tab):
    answer, page = server.ask(REOPENED), tab.open(REOPENED).page
    table = pl.read_csv(server.client.get(f"/v1/scenarios/{answer['id']}/table").content)
    rows = table.filter(region="R09", outcome="cases")
    page.locator("[data-region=R09]").click()
    observed, _, baseline, band, scenario, _, effect = tab.answered().traces("Observed, baseline")
    assert observed["y"][-5:] == baseline["y"][-5:] == rows["baseline"].to_list()[-5:]
    assert scenario["y"] == pytest.approx(rows["scenario"].to_list())
    # A missing day is a gap, so the band is a shape for each run of reported days.
    assert None in scenario["y"]
    outline = []
    for run in rows.with_columns(run=pl.col("scenario").is_null().cum_sum()).partition_by("run"):
        known = run.drop_nulls()
        outline += [*known["scenario_upper"], *known["scenario_lower"].reverse(), None]
    assert band["y"] == pytest.approx(outline)
    assert effect["y"] == pytest.approx(rows["effect"].to_list())

    totals = answer["regions"]["cases"]
    place = totals["region"].index("R09")
    lower, upper = (figure(totals["effect"][k][place], signed=True) for k in ("lower", "upper"))
    expect(page.get_by_text("Effect on cases in Bramfield")).to_contain_text(f"{lower} to {upper}")

    tab.press("Per 100,000").page.reload()
    rates = 1e5 * rows["effect"] / totals["population"][place]
    assert tab.answered().traces("Observed, baseline")[-1]["y"] == pytest.approx(rates.to_list())

    page.get_by_label("Region of the curves").select_option("")
    assert tab.answered().traces("Observed, baseline")[-1]["name"] == "Cumulative effect"
