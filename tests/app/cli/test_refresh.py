import json
from pathlib import Path

import polars as pl
import pytest

from app.cli.views.movements import show_refresh
from tests.app.cli.conftest import write_json


def test_a_week_is_appended_learnt_and_reported_once(remote, whatif, capsys):
    assert whatif("simulate", "epidemic", "all", "--regions", "4", "--days", "110").status == 0
    rows = pl.read_csv("all/observations.csv")
    rows.filter(pl.col("date") <= "2021-04-10").write_csv("early.csv")
    rows.filter(pl.col("date") > "2021-04-10").write_csv("week.csv")
    assert remote("data", "add", "cli-weekly", "all", "--observations", "early.csv").status == 0
    assert remote("train", "cli-weekly", "--effort", "quick").status == 0
    Path("saved").mkdir()
    scenario = {"model": "cli-weekly", "edits": [], "start": "2021-04-11", "end": "2021-04-30"}
    before = remote("run", write_json("saved/forecast.json", scenario), "--json").json
    write_json("saved/typo.json", scenario | {"edits": [{"op": "remove", "policy": "maks"}]})

    done = remote("refresh", "cli-weekly", "saved", "week.csv", "--json")
    assert (done.status, "1 of 2 scenarios failed, first typo.json" in done.err) == (1, True)
    report, now = json.loads(done.out), remote("run", "saved/forecast.json", "--json").json
    moved = report["scenarios"][0]["outcomes"]["cases"]
    assert [moved["before"], moved["now"]] == [
        a["summary"]["cases"]["scenario"] for a in (before, now)
    ]
    change = moved["now"]["median"] - moved["before"]["median"]
    assert moved["by_data"] + moved["by_model"] == pytest.approx(change)
    assert (moved["by_model"] != 0) == (report["model"] == "cli-weekly@2")
    assert remote("refresh", "cli-weekly", "saved", "week.csv").text.startswith("Nothing new")

    show_refresh(report)
    assert "cases: the total was" in capsys.readouterr().out
