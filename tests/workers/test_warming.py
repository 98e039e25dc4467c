from contextlib import closing
from io import BytesIO

import psutil
import pytest

from tests.processes import until
from tests.servers import Deployment, lift_masks
from workers.catalog.tables import jobs
from workers.jobs.records import cancel_job
from workers.requests.warming import Warmer
from workers.store.archive import export_model, import_model
from workers.store.models import promote


@pytest.fixture
def home(tmp_path, demo_home):
    with closing(Deployment(tmp_path, demo_home, warm_models=2).open_home()) as home:
        yield home


def copy_demo(home, name):
    export_model(home, "demo", file := BytesIO())
    import_model(home, file, name)


def test_the_newest_champions_are_each_rehearsed_once_with_a_real_change(home):
    rehearsed = []
    warmer = Warmer(home, rehearsed.append)
    for change in (
        lambda: None,
        lambda: copy_demo(home, "demo"),
        lambda: promote(home, "demo", 2),
        lambda: promote(home, "demo", 1),
        lambda: [copy_demo(home, name) for name in "abc"],
    ):
        change()
        warmer.catch_up()
    assert [each.pin.model for each in rehearsed] == ["demo@1", "demo@2", "demo@1", "c@1", "b@1"]
    assert all(each.resolved.edited.any() for each in rehearsed)


def test_a_waiting_question_goes_before_a_rehearsal(home):
    rehearsed = []
    warmer = Warmer(home, rehearsed.append)
    question = {"kind": "scenario", "queue": "rollout", "subject": "", "uses": [], "request": {}}
    with home.catalog.write() as db:
        db.execute(jobs.insert().values(id="1", **question))
    warmer.catch_up()
    assert not rehearsed
    cancel_job(home, "1")
    warmer.catch_up()
    assert len(rehearsed) == 1


def test_a_server_warms_all_its_workers_until_one_dies_without_a_job(tmp_path, demo_home):
    with Deployment(tmp_path, demo_home, rollout_processes=2) as server:
        api = server.start_api().api
        until(lambda: api.output.count("worker ready") == 2)
        assert api.output.count("model is warm") == 2
        (victim := psutil.Process(api.pid).children()[0]).kill()
        # Until its last thread is gone it could still be handed a job, and would die with that.
        until(lambda: victim.status() == psutil.STATUS_ZOMBIE and victim.num_threads() == 1)
        for start in "2021-05-01", "2021-05-02":
            assert server.ask(lift_masks(start))["summary"]
        api.wait_for("a worker died")
        with pytest.raises(AssertionError, match="never came true"):
            until(lambda: len(psutil.Process(api.pid).children()) == 2, seconds=1.5)
