"""What users stored keeps opening.

`home-0.1.zip` is a home as release 0.1 wrote it: two versions of a small simulated dataset, a quick
model of each method with one answer, a batch of those three scenarios, and a key. Never make it
again with later code. When a format changes, add a home of that release beside it.
"""

import shutil
from pathlib import Path

import pytest

from tests.servers import Deployment, ok
from workers.catalog.tables import answers

KEY = "whatif_cmupBfkiY9al9CokNaGXQ0Z77xH-JTidp-WrNjcz5ew"
"""It opens this fixture and nothing else."""
METHODS = ["cagode", "cagode-paper", "tcfimt"]


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("upgraded")) as upgraded:
        shutil.unpack_archive(Path(__file__).with_name("home-0.1.zip"), upgraded.settings.home)
        upgraded.client.headers["Authorization"] = f"Bearer {KEY}"
        upgraded.start_api()
        jobs = [upgraded.job(job["id"]) for job in read(upgraded, "/v1/jobs?kind=scenario")]
        upgraded.answers = {job["subject"].removesuffix("@1"): job["result"] for job in jobs}
        yield upgraded


def read(upgraded, path):
    return ok(upgraded.client.get(path))


def test_its_key_still_opens_it_and_no_other_does(upgraded):
    assert read(upgraded, "/v1/me")["name"] == "ana"
    ok(upgraded.client.get("/v1/me", headers={"Authorization": f"Bearer {KEY}x"}), 401)


def test_its_datasets_are_listed_and_read(upgraded):
    listed = read(upgraded, "/v1/datasets")
    assert [version["dataset"] for version in listed] == ["Towns@1", "Towns@2"]
    for ref, days in ("Towns@1", 83), ("Towns", 90):
        contents = read(upgraded, f"/v1/datasets/{ref}")
        assert (len(contents["regions"]), len(contents["policies"])) == (6, 3)
        assert len(read(upgraded, f"/v1/datasets/{ref}/series")["date"]) == days
    assert read(upgraded, "/v1/datasets/Towns/series?region=R02")["values"]["cases"][-1] == 5043


def test_its_models_and_jobs_are_listed_and_read(upgraded):
    cards = read(upgraded, "/v1/models")
    assert sorted(card["options"]["method"] for card in cards) == METHODS
    assert cards == [read(upgraded, f"/v1/models/{card['name']}") for card in cards]
    trainings = [upgraded.job(job["id"]) for job in read(upgraded, "/v1/jobs?kind=training")]
    assert {job["result"]["model"] for job in trainings} == {card["model"] for card in cards}


def test_its_batch_is_read(upgraded):
    (batch,) = read(upgraded, "/v1/jobs?kind=batch")
    rows = read(upgraded, f"/v1/batches/{batch['id']}/results?format=json")
    assert len(rows) == 6
    for row in rows:
        summary = upgraded.answers[METHODS[row["index"]]]["summary"][row["outcome"]]
        assert row["effect"] == pytest.approx(summary["effect"]["median"])


@pytest.mark.parametrize("method", METHODS)
def test_its_answers_are_read_and_its_models_compute_them_again(upgraded, method):
    stored = upgraded.answers[method]
    path = f"/v1/scenarios/{stored['id']}"
    assert read(upgraded, path) == stored
    assert len(read(upgraded, f"{path}/table?format=json")) == 6 * 27 * 2
    assert f"{method}@1" in upgraded.client.get(f"{path}/brief").raise_for_status().text

    home = upgraded.open_home()
    with home.catalog.change() as db:
        forget = answers.delete().where(answers.c.id == stored["id"])
        (home.files.trajectories / db.scalar(forget.returning(answers.c.trajectories))).unlink()
    home.close()
    computed = upgraded.ask(stored["request"])

    for outcome, summary in stored["summary"].items():
        for quantity in "baseline", "scenario", "effect":
            then, now = summary[quantity], computed["summary"][outcome][quantity]
            rounding = 1e-6 * summary["baseline"]["median"]
            slack = 0.01 * (then["upper"] - then["lower"]) + rounding
            assert now["median"] == pytest.approx(then["median"], abs=slack), (outcome, quantity)
