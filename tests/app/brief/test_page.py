import re

import pytest

from model.reports.figures import signed
from tests.browser import Tab, chromium
from tests.servers import lift_masks, ok

CROWDED = {
    "model": "demo",
    "edits": [{"op": "remove", "regions": ["R01", "R02", "R03", "R04", "R05"]}]
    + [
        {"op": "shift", "policy": "masks", "days": day, "start": "2021-02-01", "end": "2021-08-01"}
        for day in range(1, 9)
    ],
    "end": "2021-12-31",
}


@pytest.fixture(scope="module")
def tab(server):
    with chromium() as browser:
        yield (opened := Tab(browser, server.url))
        opened.close()


def brief(tab, answer, query=""):
    tab.page.goto(f"{tab.url}/v1/scenarios/{answer['id']}/brief{query}")
    return tab.page


def test_a_brief_gives_the_question_the_answer_and_what_it_rests_on(server, tab):
    answer = server.ask(lift_masks())
    page = brief(tab, answer)
    text = page.inner_text("body")
    assert page.inner_text("h1") == answer["summary"]["cases"]["sentence"]
    assert "Lift “masks” in all regions from 1 May 2021 onward" in text
    assert answer["summary"]["deaths"]["sentence"] in text
    assert all(r.replace("_", " ") in text for r in answer["evidence"][0]["reasons"])
    assert all(note["text"] in text for note in answer["notes"])
    assert "Model demo@1" in text and "Dataset demo@1" in text
    assert page.locator("svg polyline").count() == 3

    effects = answer["regions"]["cases"]["effect"]["median"]
    most = max(range(len(effects)), key=lambda index: abs(effects[index]))
    name = ok(server.client.get("/v1/datasets/demo@1"))["regions"][most]["name"]
    first = page.locator("aside", has_text="Most affected").locator("tbody tr").first
    assert first.inner_text().split("\t")[:2] == [name, signed(effects[most])]


def test_another_outcome_can_lead(server, tab):
    answer = server.ask(lift_masks())
    page = brief(tab, answer, "?outcome=Deaths")
    assert page.inner_text("h1") == answer["summary"]["deaths"]["sentence"]
    asked = server.ask(lift_masks(thresholds={"deaths": 5}))
    assert brief(tab, asked).inner_text("h1") == asked["summary"]["deaths"]["sentence"]
    wrong = server.client.get(f"/v1/scenarios/{answer['id']}/brief?outcome=deaht")
    assert "deaths" in ok(wrong, 422)["detail"]


@pytest.mark.parametrize("scenario", [CROWDED, {"model": "demo"}], ids=["crowded", "no edits"])
def test_it_prints_on_one_page_and_needs_no_other_file(server, tab, scenario):
    page = brief(tab, server.ask(scenario))
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    assert page.locator("script, [src], [href]:not([href^='data:'])").count() == 0


def test_a_crowded_brief_hides_no_part_of_the_question(server, tab):
    answer = server.ask(CROWDED)
    assert (
        brief(tab, answer).locator(".question li").all_inner_texts() == answer["question"]["edits"]
    )


def test_per_100k_reaches_the_headline_and_the_regions(server, tab):
    answer = server.ask(lift_masks(thresholds={"cases": 5000}))
    page, told = brief(tab, answer, "?per_100k=true"), answer["summary"]["cases"]["per_100k"]
    assert page.inner_text("h1") == told["sentence"]
    assert told["most_affected"][0]["effect"]["range"] in page.locator("aside").first.inner_text()
    assert page.locator("svg .threshold").count() == 1


def test_four_options_fit_one_page_and_their_names_stay_text(server, tab):
    names = ["<script>A</script>", "B", "C", "D"]
    options = [
        {"name": name, "edits": lift_masks(f"2021-05-0{day}")["edits"]}
        for day, name in enumerate(names, 1)
    ]
    request = {"model": "demo", "options": options, "end": "2021-06-11"}
    found = ok(server.post("/v1/comparisons", request))
    tab.page.goto(f"{tab.url}/v1/comparisons/{found['id']}/brief")
    text = tab.page.inner_text("body")
    assert tab.page.inner_text("h1") == found["sentences"]["cases"]
    assert all(one["sentence"] in text for one in found["differences"][:6])
    assert names[0] in text
    assert len(re.findall(rb"/Type /Page\b", tab.page.pdf(format="Letter"))) == 1


def test_an_unknown_answer_has_no_brief(server):
    assert ok(server.client.get("/v1/scenarios/abc/brief"), 404)["field"] == "id"
