import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from safetensors.numpy import save

from app.api.local import local_client
from model.training.weights import WEIGHTS, read_weights
from tests.processes import until
from tests.servers import Deployment, lift_masks, ok, repacked
from workers.store.archive import MANIFEST
from workers.store.files import digest_of
from workers.store.models import promote


@pytest.fixture(scope="module")
def retrained(server):
    """The model `twice`: fitted to June, then warm to August."""
    first = server.train("demo", name="twice", until="2021-06-30", generation_days=6)
    job = server.submit("/v1/trainings", {"dataset": "Demo", "name": "Twice", "warm": True})
    return first, server.finish(job)


@pytest.fixture(scope="module")
def exported(server):
    return server.client.get("/v1/models/demo/export").content


def test_the_first_version_is_champion_and_the_next_only_if_no_worse(server, retrained):
    first, job = retrained
    assert (first["model"], first["champion"]) == ("twice@1", True)
    old, new = ok(server.client.get("/v1/models?name=twice"))
    assert (new["model"], new["dataset"], new["warm_start"]) == ("twice@2", "demo@1", True)
    assert new["champion"] == new["comparison"]["no_worse"] == job["result"]["champion"]
    assert new["options"] == old["options"] | {"until": None}
    assert old["champion"] != new["champion"]


def test_a_training_keeps_its_losses_and_leaves_no_checkpoint_behind(server, retrained):
    _, job = retrained
    assert job["losses"]
    until(lambda: not (server.settings.home / "checkpoints" / job["id"]).exists())
    listed = ok(server.client.get("/v1/jobs?kind=training&status=succeeded&limit=1000"))
    assert job["id"] in [each["id"] for each in listed]
    assert {each["kind"] for each in listed} == {"training"}


def test_a_promotion_by_any_process_holds_for_the_very_next_request(server, retrained):
    scenario, home = lift_masks(model="twice"), server.open_home()
    assert ok(server.client.put("/v1/models/twice/champion", json={"version": 2}))["champion"]
    new = server.ask(scenario)
    for version in 1, 2, 1:
        promote(home, "twice", version)
        cards = ok(server.client.get("/v1/models?name=twice"))
        assert [card["version"] for card in cards if card["champion"]] == [version]
        assert [server.ask(scenario)["model"] for _ in range(2)] == [f"twice@{version}"] * 2
    assert server.ask(scenario)["summary"] != new["summary"]
    assert ok(server.client.get(f"/v1/scenarios/{new['id']}"))["model"] == "twice@2"


def test_letter_case_does_not_matter_in_a_models_name(server, retrained):
    assert server.ask(lift_masks(model="DEMO", dataset="Demo@1")) == server.ask(lift_masks())
    promoted = ok(server.client.put("/v1/models/TWICE/champion", json={"version": 2}))
    assert (promoted["model"], promoted["champion"]) == ("twice@2", True)
    assert ok(server.client.get("/v1/models?name=Twice"))[1] == promoted


def test_only_a_stored_version_can_be_promoted(server):
    reply = server.client.put("/v1/models/demo/champion", json={"version": 7})
    assert "demo@1" in ok(reply, 404)["detail"]


def test_new_data_never_gets_an_old_answer(server, demo_files):
    server.upload("revised", demo_files)
    scenario = lift_masks(dataset="revised")
    old = server.ask(scenario)
    revision = {"observations": "date,region,cases\n2021-06-01,R09,99999\n"}
    ok(server.client.post("/v1/datasets/revised/versions", files=revision), 201)
    new = server.ask(scenario)
    assert (old["dataset"], new["dataset"]) == ("revised@1", "revised@2")
    assert new["summary"]["cases"]["baseline"] != old["summary"]["cases"]["baseline"]


def test_a_training_sent_twice_is_one_job_which_stores_nothing_if_cancelled(server):
    job = server.submit("/v1/trainings", {"dataset": "demo", "name": "dropped"})
    assert server.submit("/v1/trainings", {"name": "dropped", "dataset": "DEMO@1"}) == job
    server.job_when(job, lambda job: job["losses"] and job["progress"] > 0)
    assert ok(server.client.delete(f"/v1/jobs/{job}"))["status"] == "cancelled"
    assert server.train("demo", name="dropped", until="2021-03-31")["model"] == "dropped@1"
    assert server.job(job)["status"] == "cancelled"


@pytest.mark.parametrize(
    ("change", "status", "field"),
    [
        ({"outcomes": ["case"]}, 422, "outcomes"),
        ({"until": "2021-01-05"}, 422, "until"),
        ({"method": "magic"}, 422, "method"),
        ({"name": "a/b"}, 422, "name"),
        ({"name": "unheard-of", "warm": True}, 422, "warm"),
        ({"dataset": "nothing"}, 404, "dataset"),
    ],
)
def test_a_training_that_cannot_work_is_refused_before_it_is_queued(server, change, status, field):
    reply = server.post("/v1/trainings", {"dataset": "demo"} | change, wait=0)
    assert ok(reply, status)["field"] == field


def test_an_exported_model_gives_the_same_answers_on_another_home(server, exported, tmp_path):
    with local_client(Deployment(tmp_path).settings) as elsewhere:
        imported = ok(elsewhere.post("/v1/models", files={"file": exported}), 201)
        assert (imported["model"], imported["champion"]) == ("demo@1", True)
        reply = elsewhere.post("/v1/scenarios", json=lift_masks(), headers={"Prefer": "wait=120"})
    assert ok(reply) == server.ask(lift_masks())


def test_an_import_leaves_the_newest_version_of_other_data_alone(exported, tmp_path):
    files = {
        "observations": "date,region,cases\n2021-01-01,A,1\n2021-01-02,A,1\n",
        "policies": "region,policy,start,end\nA,masks,2021-01-02,\n",
    }
    with local_client(Deployment(tmp_path).settings) as client:
        own = ok(client.post("/v1/datasets", data={"name": "demo"}, files=files), 201)
        first, second = (ok(client.post("/v1/models", files={"file": exported}), 201) for _ in "12")
        assert ok(client.get("/v1/datasets/demo"))["digest"] == own["digest"]
    assert first["dataset"] == second["dataset"] != "demo@1"
    assert not second["champion"]


def with_weights(exported, folder, change):
    """The archive with other weights, or none, under a digest that is right for them."""
    with ZipFile(BytesIO(exported)) as archive:
        archive.extractall(folder)
    weights, manifest = folder / "model" / WEIGHTS, json.loads((folder / MANIFEST).read_text())
    about, arrays = read_weights(weights.parent)
    weights.unlink()
    if content := change(about, arrays):
        weights.write_bytes(content)
    manifest["model_digest"] = digest_of(weights.parent)
    return repacked(exported, {f"model/{WEIGHTS}": content, MANIFEST: json.dumps(manifest)})


def test_a_damaged_or_oversized_model_file_is_refused_and_stores_nothing(exported, tmp_path):
    def weights(change):
        return with_weights(exported, tmp_path / "unpacked", change)

    newer = weights(lambda about, arrays: save(arrays, about | {"format": "999"}))
    cases = [
        (newer, 422),
        (weights(lambda about, arrays: None), 422),
        (weights(lambda about, arrays: save(dict([*arrays.items()][1:]), about)), 422),
        (exported[1000:], 422),
        (exported[:1000] + exported[len(exported) // 2 :], 422),
        (b"not a zip", 422),
        (exported[: len(exported) // 2], 422),
        (repacked(exported, {"model/weights.safetensors": b"other"}), 422),
        (repacked(exported, {"dataset/flows.parquet": b"other"}), 422),
        (repacked(exported, {"whatif.json": b'{"format": 2}'}), 422),
        (repacked(exported, {"dataset/flows.parquet": bytes(11 * 2**20)}), 413),
    ]
    settings = Deployment(tmp_path, max_upload_mb=10).settings
    with local_client(settings) as client:
        for content, status in cases:
            ok(client.post("/v1/models", files={"file": content}), status)
        assert "Upgrade whatif" in client.post("/v1/models", files={"file": newer}).text
        assert ok(client.get("/v1/models")) == ok(client.get("/v1/datasets")) == []
    assert not list((settings.home / "scratch").iterdir())
