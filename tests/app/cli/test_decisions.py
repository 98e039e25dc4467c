import json
from pathlib import Path

import pytest

from tests.app.cli.conftest import write_json

SEARCH = {
    "model": "demo",
    "candidates": [{"policy": "masks"}, {"policy": "surface_cleaning"}],
    "regions": ["R01", "R02", "R09"],
    "end": "2021-09-27",
}


def test_the_printed_shares_add_up_to_the_printed_total(remote):
    policies = ["masks", "schools_closed"]
    question = {"model": "demo", "policies": policies, "start": "2021-05-01", "end": "2021-05-31"}
    cases = remote("attribute", write_json("a.json", question)).text.split("\n\n")[2]
    cases = cases.replace("\N{MINUS SIGN}", "-")
    rows = {line.split()[0]: line.replace(",", "").split() for line in cases.splitlines()}
    total = float(rows["(total)"][1])
    assert sum(float(rows[policy][2]) for policy in policies) == pytest.approx(total, rel=0.01)
    alone = sum(float(rows[name][-1]) for name in [*policies, "(interaction)"])
    assert alone == pytest.approx(total, rel=0.01)


def test_the_best_plan_can_be_run_as_it_is_saved(remote):
    printed = remote("recommend", write_json("r.json", SEARCH), "--plan", "plan.json").text
    sentence = remote("run", "plan.json", "--json").json["summary"]["cases"]["sentence"]
    assert printed.startswith("The best plan adds “masks”")
    assert printed.splitlines()[0].endswith(sentence)
    edits = json.loads(Path("plan.json").read_text())["edits"]
    assert printed.count("\n  Add ") == len(edits) > 0


def test_no_file_is_saved_when_there_is_no_plan(remote):
    outcome = remote("recommend", write_json("r.json", SEARCH | {"budget": 0}), "--plan", "p.json")
    assert outcome.out.startswith("A budget of 0 is too small")
    assert outcome.status == 1
    assert not Path("p.json").exists()


def test_options_are_compared_and_briefed(remote):
    options = [
        {"name": name, "edits": [{"op": "remove", "policy": name}]}
        for name in ("masks", "schools_closed")
    ]
    question = {"model": "demo", "start": "2021-05-01", "end": "2021-06-11", "options": options}
    shown = remote("compare", write_json("q.json", question), "--brief", "brief.html").text
    assert "schools_closed" in shown
    assert "schools_closed" in Path("brief.html").read_text()
    assert "has no 'options'" in remote("compare", write_json("q.json", {"model": "demo"})).error
