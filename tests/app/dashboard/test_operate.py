from playwright.sync_api import expect

from tests.browser import Tab
from tests.servers import Deployment, lift_masks, ok
from workers.store.keys import create_key


def test_from_files_to_a_first_answer_and_on_to_later_versions(server, tab, tmp_path, demo_files):
    tab.page.goto(f"{tab.url}/#data")
    upload(tab, demo_files, tmp_path)
    assert ok(server.client.get("/v1/datasets/mine"))["dataset"] == "mine@1"
    train(tab, server)
    promote_and_roll_back(tab, server)
    append_and_ask_the_newest(tab, tmp_path)
    retrain_from_the_champion(tab, server)
    watch_a_training_and_cancel_it(tab)


def test_an_empty_home_asks_for_data_and_a_guarded_one_for_a_key(browser, tmp_path):
    with Deployment(tmp_path) as server:
        tab = Tab(browser, server.start_api().url)
        page = tab.page
        page.goto(server.url)
        page.get_by_role("link", name="Upload data").click()
        expect(page.get_by_text("No data yet")).to_be_visible()

        home = server.open_home()
        _, secret = create_key(home, "ana", "analyst")
        home.close()
        page.reload()
        page.get_by_label("Key", exact=True).fill("wrong")
        expect(tab.press("Use this key").page.get_by_role("alert")).to_contain_text("unknown")
        page.get_by_label("Key", exact=True).fill(secret)
        expect(tab.press("Use this key").page.get_by_text("an operator's key")).to_be_visible()
        assert secret not in page.url
        tab.press("API key").press("Forget the key")
        expect(page.get_by_text("This server needs an API key")).to_be_visible()
        assert tab.refused(401)
        tab.close()


def upload(tab, files, scratch):
    page = tab.page
    page.get_by_label("Dataset name").fill("mine")
    for table in "policies", "regions", "flows":
        page.set_input_files(f"[name={table}]", files / f"{table}.csv")
    renamed = scratch / "counts.csv"
    renamed.write_text((files / "observations.csv").read_text().replace("date,", "seen_at,", 1))
    page.set_input_files("[name=observations]", renamed)
    expect(tab.press("Upload").page.get_by_role("alert")).to_contain_text("counts.csv")
    assert tab.refused(422) == 1

    page.get_by_text("How to read the files").click()
    page.get_by_label("Rename headers").fill("seen_at = date")
    expect(tab.press("Check only").page.get_by_text("which were not stored")).to_be_visible()
    found = tab.press("Upload").page.locator(".card", has_text="Found in mine@1")
    expect(found).to_contain_text("3 Jan 2021 to 30 Aug 2021")


def train(tab, server):
    page = tab.page
    page.get_by_text("Train on it").click()
    page.get_by_label("Effort").select_option("quick")
    page.get_by_text("Declare which way").click()
    page.get_by_role("combobox", name="Masks").select_option("decrease")
    expect(tab.press("Train").page.get_by_text("mine@1 is trained")).to_be_visible()
    card = ok(server.client.get("/v1/models/mine@1"))
    assert card["options"]["directions"] == {"masks": "decrease"}
    horizons = card["evaluation"]["backtests"][0]["by_horizon"]
    assert tab.traces("Backtest error")[0]["y"] == [scores["mae"] for scores in horizons]
    placebos = card["evaluation"]["placebos"]
    assert tab.traces("Real and placebo")[2]["x"] == [check["estimate"] for check in placebos]
    assert tab.press("Ask it").answered().scenario["model"] == "mine@1"
    expect(
        tab.open(lift_masks(model="mine")).page.get_by_text("given the declaration")
    ).to_be_visible()


def promote_and_roll_back(tab, server):
    copy = server.client.get("/v1/models/mine/export").content
    assert not ok(server.client.post("/v1/models", files={"file": copy}), 201)["champion"]
    page = tab.go("Models").page
    for label, champion in ("Promote", "mine@2"), ("Roll back to this", "mine@1"):
        page.get_by_role("row", name=f"{champion} cagode").get_by_text(label).click()
        expect(
            page.get_by_role("row").filter(has_text="mine@").filter(has_text="Champion")
        ).to_contain_text(champion)
        assert ok(server.client.get("/v1/models/mine"))["model"] == champion


def append_and_ask_the_newest(tab, scratch):
    tab.page.get_by_role("row", name="mine@2 cagode").get_by_text("Ask").click()
    page = tab.answered().go("Data").page
    (scratch / "more.csv").write_text("date,region,cases,deaths\n2021-08-31,R01,5,0\n")
    page.get_by_label("Dataset name").fill("mine")
    page.set_input_files("[name=observations]", scratch / "more.csv")
    page.get_by_label("Add these rows").check()
    expect(tab.press("Upload").page.get_by_text("Found in mine@2")).to_be_visible()

    tab.go("Ask")
    for offer in "Ask the champion", "Use the newer data":
        expect(tab.press(offer).page.get_by_role("button", name=offer)).to_have_count(0)
        tab.answered()
    assert (tab.scenario["model"], tab.scenario["dataset"]) == ("mine@1", "mine@2")


def retrain_from_the_champion(tab, server):
    page = tab.go("Models").page
    page.get_by_label("Effort").select_option("quick")
    page.get_by_label("Start from the champion").check()
    expect(page.get_by_role("combobox", name="Masks")).to_have_value("decrease")
    expect(tab.press("Train").page.get_by_text("mine@3 is trained")).to_be_visible()
    card = ok(server.client.get("/v1/models/mine@3"))
    assert (card["warm_start"], card["dataset"]) == (True, "mine@2")
    assert card["options"]["directions"] == {"masks": "decrease"}


def watch_a_training_and_cancel_it(tab):
    page = tab.page
    page.reload()
    page.get_by_label("Method").select_option("tcfimt")
    tab.press("Train")
    assert tab.traces("Losses so far")[0]["y"]
    expect(tab.go("Jobs").page.get_by_role("row", name="Training mine Running")).to_be_visible()
    expect(
        tab.press("Cancel").page.get_by_role("row", name="Training mine Cancelled")
    ).to_be_visible()
