"""Weekly and yearly data, cohorts, many regions, and names that look like markup."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from model.ingest.export import write_folder
from model.simulators import epidemic, tumour

MARKUP = '<a href="/x"><img src=x onerror=alert(1)>'


def store(server, name, folder, panel, regions=None, **options):
    write_folder(panel, folder, regions)
    server.upload(name, folder)
    server.train(name, **options)
    return {"model": name}


def world(**spec):
    return epidemic.simulate(epidemic.WorldSpec(seed=1, policies=3, **spec))


def test_weekly_bars_move_by_whole_weeks_and_bars_stand_in_for_a_map(server, tab, tmp_path):
    weekly = store(server, "weeks", tmp_path, world(regions=5, days=280, step="week").panel)
    (edit,) = tab.open(weekly).scenario["edits"]
    assert edit["days"] == -14
    assert tab.page.locator(".map").count() == 0
    assert tab.page.locator(".ranking li").count() == 5

    region = server.ask(tab.scenario)["changes"][0]["regions"][0]
    tab.open(weekly | {"edits": []}, regions=[region])
    expect(tab.page.get_by_text("None yet")).to_be_visible()
    tab.answered().bars(edit["policy"]).last.press("ArrowRight")
    expect(tab.page.locator(".edits")).to_contain_text("7 days later")
    (change,) = server.ask(tab.answered().scenario)["changes"]
    assert (change["kind"], change["start"]) == ("off", change["end"])


def test_a_cohort_is_asked_one_system_at_a_time(server, tab, tmp_path):
    panel = tumour.simulate(tumour.CohortSpec(seed=1, patients=30, days=30)).panel
    cohort = store(server, "patients", tmp_path, panel, outcomes=["volume"])
    assert tab.open(cohort).scenario["system"] == "P00001"
    assert tab.page.get_by_text("Per 100,000").is_hidden()
    tab.page.get_by_label("System").fill("p00007")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_label("System")).to_have_value("P00007")
    answer = server.ask(tab.answered().scenario)
    assert answer["system"] == "P00007"
    assert tab.sentence == answer["summary"]["volume"]["sentence"]
    brief = tab.press("Brief").page.frame_locator("iframe")
    expect(brief.locator("header")).to_contain_text("P00007")


def test_many_regions_are_dots_and_can_be_found_and_grouped_and_their_names_stay_text(
    server, tab, tmp_path
):
    many = world(regions=130, days=90)
    panel = replace(many.panel, policies=tuple(f"{MARKUP}{n}" for n in range(3)))
    names = [f"{MARKUP}{name}" for name in panel.regions]
    names[-2:] = "Arkansas", "Kansas"
    told = {"name": names, "country": ["North"] * 2 + ["South"] * 128}
    page = tab.open(store(server, "marked", tmp_path, panel, many.regions | told)).page
    assert page.locator(".map circle").count() == 130
    assert MARKUP in page.locator(".ranking").inner_text()
    page.get_by_text("All 130 regions").click()
    expect(page.get_by_text("52 more. Type to find them.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(tab.choose("Kansas").page.locator(".regions summary")).to_have_text("Kansas")
    tab.choose("Kansas", "north").edit(op="add")
    assert tab.scenario["edits"][0]["regions"] == ["North"]
    expect(page.get_by_role("heading", name="Cases by day, North")).to_be_visible()

    brief = tab.press("Brief").page.frame_locator("iframe")
    expect(brief.locator(".question")).to_contain_text(MARKUP)
    assert brief.locator("a, img").count() == page.locator("main :is(a, img)").count() == 0
    tab.press("Close").go("Models").traces("Effect of each policy")
    expect(page.locator(".ytick").first).to_contain_text('<a href="/x">')
    assert page.locator("main :is(a, img)").count() == 0


def test_a_yearly_rate_has_its_event_study_and_bars_that_move_by_years(server, tab, tmp_path):
    years, noise = range(1990, 2010), np.random.default_rng(0).normal
    rows = [
        (year, f"S{n}", 50 + n + noise() - 8 * law, int(law))
        for n in range(12)
        for year in years
        for law in [n == 0 and year >= 2001]
    ]
    table = pl.DataFrame(rows, ["year", "region", "CO2 rate", "ban"], orient="row")
    table.write_csv(tmp_path / "observations.csv")
    server.upload("years", tmp_path)
    server.train("years")
    page = tab.open({"model": "years"}).page
    assert tab.spans("ban") == ["Ban from 2001 onward, with 1 start"]
    for sooner in "1 year", "2 years":
        tab.answered().bars("ban").press("ArrowLeft")
        expect(page.locator(".edits:not(.example)")).to_contain_text(f"{sooner} earlier")
    assert tab.answered().spans("ban") == ["Ban from 1999 onward, with 1 start"]
    own = server.ask(tab.scenario | {"over": ["S0"]})["series"]["co2_rate"]
    drawn = {trace.get("name"): trace["y"] for trace in tab.traces("Observed, baseline")}
    assert drawn["Effect"] == own["effect"]["median"]
    assert drawn["Observed"] == pytest.approx(table["CO2 rate"][:20].to_list())

    card = server.client.get("/v1/models/years").json()
    (study,) = card["evaluation"]["studies"]
    assert tab.go("Models").traces("Event study")[0]["y"] == [
        p["gap"] for p in study["event_study"]
    ]
    assert min(tab.traces("Placebo regions")[0]["y"]) == study["z"]
    expect(page.get_by_text("Plain difference in differences", exact=True)).to_be_visible()
    (dots,) = tab.traces("Effect of each policy")
    assert dots["x"] == [card["policies"][0]["effect_in_unit"]["co2_rate"]["median"]]
    told = card["shown"]["outcomes"]["co2_rate"]["effects"]["ban"]
    expect(page.get_by_role("row", name="Ban")).to_contain_text(told["value"] + told["range"])
    assert "Backtest: mean error in CO2 rate" in page.locator("main").inner_text()
