import polars as pl
import pytest

from tests.app.cli.conftest import write_json
from tests.servers import lift_masks

SWEEP = {
    "base": {
        "model": "demo",
        "edits": [{"op": "shift", "policy": "masks", "days": 0, "start": "2021-04-01"}],
        "start": "2021-03-15",
        "end": "2021-05-15",
    },
    "sweep": {"days": {"start": -12, "end": 12}},
}


def test_a_sweep_shows_its_first_rows_and_says_how_to_get_all(remote):
    outcome = remote("batch", write_json("b.json", SWEEP))
    rows = [line.split() for line in outcome.text.split("\n\n")[0].splitlines()[1:]]
    assert [int(row[1]) for row in rows[::2]] == list(range(-12, 8))
    command = outcome.err.partition("For all: whatif ")[2].split()[:-1]
    assert remote(*command, "all.csv").status == 0
    assert pl.read_csv("all.csv").height == 25 * 2
    assert remote("jobs", "wait", command[-1]).json == {"scenarios": 25, "failed": 0}
    assert command[-1] in remote("jobs", "list", "--kind", "batch", "--status", "succeeded").text
    assert "already succeeded" in remote("jobs", "cancel", command[-1]).error


def test_a_bad_scenario_fails_the_command_but_not_the_others(remote, server):
    scenarios = [lift_masks(), lift_masks(ends="2021-06-01")]
    outcome = remote("batch", write_json("b.json", scenarios), "--out", "r.csv")
    assert outcome.status == 1
    assert "1 of 2 scenarios failed, the first at index 1: " in outcome.err
    assert "Did you mean 'end'?" in outcome.err
    effect = pl.read_csv("r.csv").filter(index=0, outcome="cases")["effect"].item()
    expected = server.ask(lift_masks())["summary"]["cases"]["effect"]["median"]
    assert effect == pytest.approx(expected, rel=1e-4)
