from io import BytesIO

import polars as pl
from playwright.sync_api import expect

from tests.servers import lift_masks

NOTE_WHAT_IS_WRITTEN = """() => {
  const pen = CanvasRenderingContext2D.prototype, write = pen.fillText;
  window.written = [];
  pen.fillText = function (text, ...place) {
    window.written.push(text);
    write.call(this, text, ...place);
  };
}"""


def downloaded(tab, label):
    with tab.page.expect_download() as download:
        tab.press(label)
    return download.value.path().read_bytes()


def test_a_copied_link_restores_the_scenario_on_its_model_version(tab):
    tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.open(lift_masks(), regions=["R09"]).press("Deaths").press("Copy link")
    expect(tab.page.locator("#toast")).to_contain_text("demo@1")
    link, seen = (
        tab.page.evaluate("navigator.clipboard.readText()"),
        (tab.sentence, tab.spans("masks")),
    )
    tab.page.goto("about:blank")
    tab.page.goto(link)
    assert (tab.answered().sentence, tab.spans("masks")) == seen
    assert tab.scenario == lift_masks(model="demo@1", dataset="demo@1")


def test_an_edit_from_a_link_is_the_same_after_its_form(tab):
    order = {"op": "reorder", "policies": ["Schools Closed", "masks"], "gap_days": 7}
    tab.open({"model": "demo", "edits": [order]}).page.get_by_title("Change this edit").click()
    kept = order | {"policies": ["schools_closed", "masks"], "keep_length": True}
    assert tab.apply().scenario["edits"] == [kept]


def test_a_link_that_cannot_be_restored_says_why(tab):
    tab.page.goto(f"{tab.url}/#ask?scenario=%7B%22model%22")
    expect(tab.page.get_by_role("alert")).to_contain_text("cut short")
    tab.open(lift_masks(model="demo@99"), "compare")
    expect(tab.page.get_by_role("alert")).to_contain_text("99")
    assert tab.refused(404) == 1
    tab.page.goto(
        tab.page.url.replace("#compare", "#ask").replace("%4099", "").replace("masks", "x")
    )
    expect(tab.page.get_by_role("alert")).to_contain_text("'x'")
    tab.page.get_by_text("Start afresh").click()
    expect(tab.answered().page.locator(".question")).to_contain_text("An example")
    assert tab.refused(422)


def test_every_download_holds_the_whole_question_and_its_answer(server, tab):
    edits = [{"op": "remove", "policy": "masks", "regions": [f"R0{n}"]} for n in range(1, 7)]
    answer = server.ask(tab.open(lift_masks(edits=edits)).scenario)
    tab.press("Deaths").press("Per 100,000").page.evaluate(NOTE_WHAT_IS_WRITTEN)
    files = {}
    for label in "Table (CSV)", "Table (xlsx)", "Chart (PNG)", "Weekly quantiles (hubverse)":
        tab.page.get_by_text("Download", exact=True).click()
        files[label] = downloaded(tab, label)
    assert files["Table (CSV)"] == server.client.get(f"/v1/scenarios/{answer['id']}/table").content
    sheets = pl.read_excel(BytesIO(files["Table (xlsx)"]), sheet_id=0).values()
    assert pl.read_csv(files["Table (CSV)"]).height in [sheet.height for sheet in sheets]
    assert pl.read_csv(files["Weekly quantiles (hubverse)"])["output_type_id"].n_unique() == 23

    sentence = answer["summary"]["deaths"]["per_100k"]["sentence"]
    assert files["Chart (PNG)"].startswith(b"\x89PNG")
    written = " ".join(tab.page.evaluate("window.written"))
    for text in sentence, *answer["question"]["edits"], *tab.cautions():
        assert text in written

    expect(tab.press("Brief").page.frame_locator("iframe").locator("h1")).to_have_text(sentence)
    assert sentence in downloaded(tab, "Save as HTML").decode()


def test_the_api_documentation_loads_from_this_server_alone(tab):
    tab.page.goto(f"{tab.url}/docs")
    expect(tab.page.get_by_text("/v1/scenarios/{id}/brief")).to_be_visible()
