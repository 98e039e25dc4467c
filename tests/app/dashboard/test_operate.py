from playwright.sync_api import expect

from tests.browser import Tab
from tests.servers import Deployment, ok
from workers.store.keys import create_key, revoke_key


def test_from_files_to_a_first_answer_and_on_to_later_versions(server, tab, tmp_path, demo_files):
    upload(tab.start().go("Data"), demo_files, tmp_path)
    train_through_an_outage(tab, server)
    promote_and_roll_back(tab, server)
    append_and_ask_the_newest(tab, tmp_path)
    retrain_from_the_champion(tab, server)
    watch_a_training_and_cancel_it(tab)
    delete_it_all(tab, server)


def test_an_empty_home_asks_for_data_and_a_guarded_one_for_a_key(browser, tmp_path):
    with Deployment(tmp_path) as server:
        tab = Tab(browser, server.start_api().url)
        page = tab.page
        page.goto(server.url)
        page.get_by_role("link", name="Upload data").click()
        expect(page.get_by_text("No data yet")).to_be_visible()

        home = server.open_home()
        key, secret = create_key(home, "ana", "analyst")
        page.reload()
        page.get_by_label("Key", exact=True).fill("wrong")
        expect(tab.press("Use this key").page.get_by_role("alert")).to_contain_text("unknown")
        page.get_by_label("Key", exact=True).fill(secret)
        expect(tab.press("Use this key").page.get_by_text("an operator's key")).to_be_visible()
        assert secret not in page.url
        expect(tab.press("API key").page.locator("dialog")).to_contain_text("the key “ana”")

        revoke_key(home, key.id)
        home.close()
        tab.press("Close").press("API key")
        expect(page.locator("dialog").get_by_role("alert")).to_contain_text("revoked")
        expect(tab.press("Forget the key").page.get_by_text("needs an API key")).to_be_visible()
        assert tab.refused(401)
        tab.close()


def upload(tab, files, scratch):
    page, counts = tab.page, scratch / "counts.csv"
    whole = (files / "observations.csv").read_text().replace("cases", "Ill", 1)
    counts.write_text(f"{whole}2021-08-30,R01,many,0\n")
    page.get_by_label("Dataset name").fill("mine")
    for table in "policies", "regions":
        page.set_input_files(f"[name={table}]", files / f"{table}.csv")
    page.set_input_files("[name=observations]", counts)
    page.get_by_label("Read Ill of observations as").select_option("cases")
    expect(page.locator(".sheet").first).to_contain_text("2021-01-03")
    expect(page.locator(".preview:not([aria-busy])").get_by_role("alert")).to_contain_text("many")

    counts.write_text(whole)
    expect(tab.press("Check only").page.get_by_role("alert")).to_contain_text("Choose it again")
    page.set_input_files("[name=observations]", counts)
    expect(page.get_by_text("which were not stored")).to_be_visible()
    found = tab.press("Upload").page.locator(".card", has_text="Found in mine@1")
    expect(found).to_contain_text("3 Jan 2021 to 30 Aug 2021")
    expect(found).to_contain_text("cases (count)")


def train_through_an_outage(tab, server):
    page = tab.page
    page.get_by_text("Train on it").click()
    page.get_by_label("Effort").select_option("quick")
    page.get_by_text("Declare which way").click()
    page.get_by_role("combobox", name="Masks").select_option("decrease")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/v1/trainings", lose_the_reply, times=1)
    page.route("**/v1/jobs/*", lambda route: route.abort(), times=2)
    tab.press("Train").press("Try again")
    expect(page.get_by_text("mine@1 is trained")).to_be_visible()
    assert tab.refused("FAILED")
    assert len(ok(server.client.get("/v1/jobs?kind=training&subject=mine"))) == 1

    card = ok(server.client.get("/v1/models/mine@1"))
    assert card["options"]["directions"] == {"masks": "decrease"}
    horizons = card["evaluation"]["backtests"][0]["by_horizon"]
    assert tab.traces("Backtest error")[0]["y"] == [scores["mae"] for scores in horizons]
    placebos = card["evaluation"]["placebos"]
    assert tab.traces("Real and placebo")[2]["x"] == [check["estimate"] for check in placebos]
    assert tab.press("Ask it").answered().scenario["model"] == "mine@1"
    assert tab.start(model=None).scenario["model"] != "mine@1"


def promote_and_roll_back(tab, server):
    copy = server.client.get("/v1/models/mine/export").content
    assert not ok(server.client.post("/v1/models", files={"file": copy}), 201)["champion"]
    page = tab.go("Models").page
    for label, champion in ("Promote", "mine@2"), ("Roll back to this", "mine@1"):
        page.get_by_role("row", name=f"{champion} cagode").get_by_text(label).click()
        expect(page.get_by_role("heading", name=f"Model card: {champion}")).to_be_visible()
        reigning = page.get_by_role("row").filter(has_text="mine@").filter(has_text="Champion")
        expect(reigning).to_contain_text(champion)
        assert ok(server.client.get("/v1/models/mine"))["model"] == champion


def append_and_ask_the_newest(tab, scratch):
    tab.page.get_by_role("row", name="mine@2 cagode").get_by_text("Ask").click()
    page = tab.answered().press("Add to comparison").go("Data").page
    week = "".join(f"2021-08-{day},R01,5,0\n" for day in range(25, 32))
    (scratch / "more.csv").write_text(f"date,region,cases,deaths\n{week}")
    page.get_by_label("Dataset name").fill("mine")
    page.set_input_files("[name=observations]", scratch / "more.csv")
    (scratch / "orders.csv").write_text("region,policy,start,end\nR01,masks,2021-06-28,\n")
    page.set_input_files("[name=policies]", scratch / "orders.csv")
    tab.press("Upload").press("Add the rows instead")
    found = page.locator(".card", has_text="Found in mine@2")
    expect(found).to_contain_text("3 Jan 2021 to 31 Aug 2021")
    assert tab.refused(409) == 1

    tab.go("Ask")
    for offer in "Ask the champion", "Use the newer data":
        expect(tab.press(offer).page.get_by_role("button", name=offer)).to_have_count(0)
        tab.answered()
    assert (tab.scenario["model"], tab.scenario["dataset"]) == ("mine@1", "mine@2")

    for model in "demo@1", "mine@1":
        page.get_by_label("Model").select_option(model)
        page.wait_for_url(f"**{model.replace('@', '%40')}*")
        if model == "demo@1":
            expect(page.get_by_text("Use the newer data")).to_have_count(0)
            tab.answered().press("Add to comparison")
    expect(page.get_by_text("Use the newer data")).to_be_visible()
    expect(tab.go("Compare").page.locator(".verdict tbody")).to_contain_text("mine@2, data")
    expect(tab.press("Rerun all on mine@1").page.locator(".verdict")).to_contain_text(
        "mine@1, data"
    )


def retrain_from_the_champion(tab, server):
    page = tab.go("Models").fill("main", dataset="mine@2", name="MINE").page
    page.get_by_label("Start from the champion").check()
    expect(page.get_by_role("combobox", name="Masks")).to_have_value("decrease")
    expect(tab.press("Train").page.get_by_text("mine@3 is trained")).to_be_visible()
    card = ok(server.client.get("/v1/models/mine@3"))
    assert (card["warm_start"], card["dataset"]) == (True, "mine@2")
    assert card["options"]["directions"] == {"masks": "decrease"}


def watch_a_training_and_cancel_it(tab):
    page = tab.page
    page.reload()
    tab.fill("main", dataset="mine@2", method="tcfimt").press("Train")
    assert tab.traces("Losses so far")[0]["y"]
    tab.go("Jobs").fill("main", subject="mine")
    expect(page.get_by_role("row", name="Training mine Running")).to_be_visible()
    expect(page.locator(".card", has_text="Workers")).to_contain_text("cpu")
    tab.press("Cancel all that match").press("Cancel them")
    expect(page.get_by_role("row", name="Training mine Cancelled")).to_be_visible()


def delete_it_all(tab, server):
    page = tab.go("Data").press("Delete mine@2").page
    expect(page.locator("dialog dl")).to_contain_text("mine@3")
    page.get_by_label("Every version of mine").check()
    expect(page.locator("dialog dl")).to_contain_text("mine@1")
    expect(tab.press("Delete for good").page.locator("#toast")).to_have_text("mine is deleted.")
    assert server.client.get("/v1/models/mine").status_code == 404
    expect(tab.go("Jobs").page.get_by_role("row", name="Deletion mine@1").first).to_be_visible()
    assert not tab.go("Ask").answered().scenario["model"].startswith("mine")
