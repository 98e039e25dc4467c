"""What users stored keeps opening.

Each zip is a home as that release wrote it. Never make one again with later code. When a format
changes, add a home of that release beside them.

- `home-0.1.zip`: two versions of a small simulated dataset, a quick model of each method with one
  answer, a batch of those three scenarios, and a key.
- `home-0.2.zip`: a daily, a weekly and a cohort dataset, five quick models that each looked back
  once and ahead once, a batch, an attribution and a recommendation.
"""

import shutil
from pathlib import Path

import pytest

from tests.servers import Deployment, ok

KEY = "whatif_cmupBfkiY9al9CokNaGXQ0Z77xH-JTidp-WrNjcz5ew"
"""It opens the home of 0.1 and nothing else."""
METHODS = ["cagode", "cagode-paper", "tcfimt"]
MODELS = {"0.1": METHODS, "0.2": [*METHODS, "cohort", "weekly"]}


def opened(release, folder):
    with Deployment(folder) as home:
        shutil.unpack_archive(Path(__file__).with_name(f"home-{release}.zip"), home.settings.home)
        if release == "0.1":
            home.client.headers["Authorization"] = f"Bearer {KEY}"
        home.start_api()
        home.release, home.answers = release, results(home, "scenario")
        yield home


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    yield from opened("0.1", tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    yield from opened("0.2", tmp_path_factory.mktemp("second"))


@pytest.fixture(params=["first", "second"])
def home(request):
    return request.getfixturevalue(request.param)


def read(home, path):
    return ok(home.client.get(path))


def results(home, kind):
    return [home.job(job["id"])["result"] for job in read(home, f"/v1/jobs?kind={kind}")]


def test_a_key_still_opens_its_home_and_no_other_does(first):
    assert read(first, "/v1/me")["name"] == "ana"
    ok(first.client.get("/v1/me", headers={"Authorization": f"Bearer {KEY}x"}), 401)


def test_datasets_are_listed_and_read(first, second):
    listed = read(first, "/v1/datasets")
    assert [version["dataset"] for version in listed] == ["Towns@1", "Towns@2"]
    for ref, days in ("Towns@1", 83), ("Towns", 90):
        contents = read(first, f"/v1/datasets/{ref}")
        assert (len(contents["regions"]), len(contents["policies"])) == (6, 3)
        assert len(read(first, f"/v1/datasets/{ref}/series")["date"]) == days
    assert read(first, "/v1/datasets/Towns/series?region=R02")["values"]["cases"][-1] == 5043
    assert len(read(second, "/v1/datasets")) == 3
    assert len(read(second, "/v1/datasets/Weekly/series")["date"]) == 30


def test_models_and_trainings_are_listed_and_read(home):
    cards = read(home, "/v1/models")
    assert sorted(card["name"] for card in cards) == sorted(MODELS[home.release])
    assert all("Train it again" in card["retrain"] for card in cards)
    assert cards == [read(home, f"/v1/models/{card['name']}") for card in cards]
    assert {job["model"] for job in results(home, "training")} == {c["model"] for c in cards}


def test_a_batch_is_read(home):
    (batch,) = read(home, "/v1/jobs?kind=batch")
    rows = read(home, f"/v1/batches/{batch['id']}/results?format=json")
    assert len(rows) == 6
    for row in rows:
        stored = [a["summary"].get(row["outcome"]) for a in home.answers if a["end"] == row["end"]]
        assert pytest.approx(row["effect"]) in [s["effect"]["median"] for s in stored if s]


def test_an_attribution_and_a_recommendation_are_read(second):
    (attribution,), (plans,) = results(second, "attribution"), results(second, "recommendation")
    assert attribution["outcomes"]["cases"]["count"]["total"]["median"] < 0
    assert plans["model"] == "cagode@1"


def test_answers_open_with_their_tables_and_briefs(home):
    assert len(home.answers) == {"0.1": 3, "0.2": 10}[home.release]
    for stored in home.answers:
        path = f"/v1/scenarios/{stored['id']}"
        assert read(home, path) == stored
        cells = sum(
            len(stored["regions"][outcome]["region"]) * len(series["date"])
            for outcome, series in stored["series"].items()
        )
        assert len(read(home, f"{path}/table?format=json")) == cells
        assert stored["model"] in home.client.get(f"{path}/brief").raise_for_status().text


def test_models_give_their_stored_numbers_again(home):
    for stored in home.answers:
        computed = home.ask(stored["request"] | {"start": stored["start"]})
        assert computed["id"] != stored["id"]
        assert any("Train it again" in caution["text"] for caution in computed["cautions"])
        for outcome, summary in stored["summary"].items():
            for quantity in "baseline", "scenario", "effect":
                then, now = summary[quantity], computed["summary"][outcome][quantity]
                rounding = 1e-6 * summary["baseline"]["median"]
                slack = 0.01 * (then["upper"] - then["lower"]) + rounding
                found = {bound: now[bound] for bound in then}
                assert found == pytest.approx(then, abs=slack), (stored["model"], outcome, quantity)
