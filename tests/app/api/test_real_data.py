"""The main job from end to end: the US tables in, a model trained by a worker, answers out."""

import pytest

from tests.servers import Deployment, ok

QUESTIONS = {
    "California drops its mask mandate": {
        "edits": [
            {"op": "remove", "policy": "mask_mandate", "regions": ["CA"], "start": "2020-09-01"}
        ],
        "end": "2020-11-30",
    },
    "gathering limits begin 15 days sooner": {
        "edits": [{"op": "shift", "policy": "gatherings_limit_10", "days": -15}],
    },
    "two closures come in the other order": {
        "edits": [{"op": "reorder", "policies": ["some_businesses_closed", "schools_closed"]}],
    },
}


def answers_of(deployment):
    return {name: deployment.ask({"model": "us-covid"} | body) for name, body in QUESTIONS.items()}


@pytest.fixture(scope="module")
def embedded(reference_data, server):
    assert server.upload("us-covid", reference_data / "us-covid")["region_count"] == 51
    assert server.train("us-covid")["model"] == "us-covid@1"
    return answers_of(server)


@pytest.fixture(scope="module")
def celery(embedded, server, redis_server, tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("celery"), redis_url=redis_server.url) as deployment:
        deployment.start_worker("rollout")
        file = server.client.get("/v1/models/us-covid/export").content
        ok(deployment.start_api().client.post("/v1/models", files={"file": file}), 201)
        return answers_of(deployment)


@pytest.mark.parametrize("question", QUESTIONS)
def test_both_modes_give_the_same_answer(embedded, celery, question):
    answer = embedded[question]
    edit = QUESTIONS[question]["edits"][0]
    assert {each["policy"] for each in answer["evidence"]} == {
        *edit.get("policies", [edit.get("policy")])
    }
    for outcome in "cases", "deaths":
        effect = answer["summary"][outcome]["effect"]
        assert effect["lower"] < effect["median"] < effect["upper"]
        assert celery[question]["summary"][outcome]["effect"] == pytest.approx(effect, rel=1e-3)


def test_only_california_is_edited(embedded):
    answer = embedded["California drops its mask mandate"]
    regions = answer["regions"]["cases"]
    assert (answer["start"], answer["end"]) == ("2020-09-01", "2020-11-30")
    assert [r for r, on in zip(regions["region"], regions["edited"], strict=True) if on] == ["CA"]
