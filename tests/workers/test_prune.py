import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from io import BytesIO

import pytest
from sqlalchemy import func, select

from model.ingest.read import read_folder
from model.scenarios.request import Scenario
from tests.servers import Deployment, lift_masks
from tests.workers.test_jobs import ORDER, accept
from workers.catalog import steps, tables
from workers.errors import NotFound
from workers.jobs.records import cancel_job, get_job
from workers.requests.answers import Inquiry, insert_answer, stored_answer
from workers.requests.batches.orders import BatchRequest, order_batch
from workers.requests.batches.reading import read_batch
from workers.requests.pins import pin_versions
from workers.settings import Settings
from workers.store import room
from workers.store.archive import export_model, import_model
from workers.store.audit import list_events
from workers.store.datasets import add_dataset
from workers.store.files import Files
from workers.store.home import Home
from workers.store.models import find_model, list_models, promote
from workers.upkeep import deletion
from workers.upkeep.deletion import delete, erase_deleted
from workers.upkeep.prune import Pruned, prune

EVERYTHING = timedelta(seconds=-1)


@pytest.fixture
def full(home, demo_home, demo_files):
    """Five versions of the model, the second of them champion, and three of the dataset."""
    file = BytesIO()
    export_model(Home(Settings(home=demo_home, database_url=None)), "demo", file)
    for _ in range(5):
        import_model(home, file, None)
    for _ in range(2):
        add_dataset(home, "demo", read_folder(demo_files))
    promote(home, "demo", 2)
    return home


def store_answer(home, model):
    inquiry = Inquiry.of(home, *pin_versions(home, model, None), Scenario(**lift_masks()))
    (home.files.trajectories / inquiry.trajectory_key).write_bytes(b"numbers")
    with home.catalog.write() as db:
        insert_answer(home, db, inquiry, b"{}")
    return inquiry.answer_id


def test_pruning_keeps_champions_the_newest_and_all_that_is_in_use(full):
    waiting = accept(full, replace(ORDER, uses=[find_model(full, "demo@3").folder]))
    answer = store_answer(full, "demo@4")
    with full.catalog.write() as db:
        for table in tables.models, tables.datasets, tables.jobs:
            db.execute(table.update().values(created=0))
    assert prune(full, timedelta(days=1), versions=True) == Pruned(0, 0, ["demo@1"], ["demo@2"])
    assert [model.version for model in list_models(full)] == [2, 3, 4, 5]
    assert len(list(full.files.models.iterdir())) == 4
    assert len(list(full.files.datasets.iterdir())) == 2
    assert stored_answer(full, answer)
    assert get_job(full, waiting).status == "queued"


def test_results_go_with_their_files_and_versions_only_when_asked(full):
    answer = store_answer(full, "demo@1")
    batch = BatchRequest(**read_batch(json.dumps({"scenarios": [lift_masks()]}).encode()))
    cancel_job(full, accept(full, order_batch(full, batch, None)))
    foreseen = prune(full, EVERYTHING, dry_run=True)
    assert stored_answer(full, answer)
    assert prune(full, EVERYTHING) == foreseen == Pruned(1, 1, [], [])
    assert stored_answer(full, answer) is None
    assert not list(full.files.trajectories.iterdir())
    for table in tables.jobs, tables.batches, tables.batch_items:
        assert not full.catalog.rows(table.select())


def test_pruning_lets_others_write_between_its_steps_and_shrinks_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "STEP_SECONDS", 0)
    home, count = Deployment(tmp_path).open_home(), select(func.count()).select_from(tables.answers)
    row = {"model": "m", "dataset": "d", "trajectories": "t", "request": {}}
    with home.catalog.write() as db:
        rows = [row | {"id": str(i), "body": random.randbytes(10_000)} for i in range(400)]
        db.execute(tables.answers.insert(), rows)
    seen = set()
    with ThreadPoolExecutor() as pool:
        pruning = pool.submit(prune, home, EVERYTHING)
        while not pruning.done():
            with home.catalog.change() as db:
                seen.add(db.scalar(count))
            time.sleep(0.001)
    assert pruning.result().answers == 400
    assert seen - {0, 400}
    assert sum(path.stat().st_size for path in home.settings.home.glob("catalog.*")) < 1_000_000
    home.close()


def test_a_deleted_champion_is_succeeded_by_the_one_before_it(full):
    promote(full, "demo", 4)
    waiting = accept(full, replace(ORDER, uses=[find_model(full, "demo").folder]))
    answers = [store_answer(full, f"demo@{version}") for version in (4, 5)]
    deleted = delete(full, tables.models, "demo@4")
    assert (deleted.champions, deleted.unfinished_jobs) == ({"demo": "demo@2"}, 1)
    assert find_model(full, "demo").version == 2
    assert [bool(stored_answer(full, answer)) for answer in answers] == [False, True]
    assert len(list(full.files.trajectories.iterdir())) == 1
    with pytest.raises(NotFound):
        get_job(full, waiting)


def test_a_deletion_that_was_broken_off_admits_no_work_and_is_finished_later(full, monkeypatch):
    answer, pinned = (
        store_answer(full, "demo"),
        replace(ORDER, uses=[find_model(full, "demo").folder]),
    )
    monkeypatch.setattr(deletion, "erase_deleted", lambda home: None)
    delete(full, tables.datasets, "demo", cascade=True)
    with pytest.raises(NotFound, match="demo@2 has just been deleted"):
        accept(full, pinned)
    erase_deleted(full)
    assert stored_answer(full, answer) is None
    assert not [*full.files.models.iterdir(), *full.files.datasets.iterdir()]
    assert len(list_events(full, ["deletion"], "DEMO", None, 0, 99)) == 8


def test_a_stray_file_is_removed_only_once_it_is_old(home):
    new, old = home.files.scratch / "new", home.files.scratch / "old"
    new.mkdir()
    old.mkdir()
    os.utime(old, (0, 0))
    prune(home, EVERYTHING)
    assert list(home.files.scratch.iterdir()) == [new]


def test_the_files_of_another_catalog_are_never_taken_for_strays(full):
    for folder in *full.files.models.iterdir(), *full.files.datasets.iterdir():
        os.utime(folder, (0, 0))
    # As when WHATIF_DATABASE_URL was forgotten, and an empty catalog stands in.
    with full.catalog.write() as db:
        for table in tables.models, tables.datasets:
            db.execute(table.delete())
    prune(full, EVERYTHING, versions=True)
    assert len(list(full.files.models.iterdir())) == 5
    assert len(list(full.files.datasets.iterdir())) == 3


def test_a_full_disk_gives_up_its_reserve_and_cache_only_while_room_is_needed(
    tmp_path, monkeypatch
):
    files = Files(tmp_path)
    room.keep_reserve(tmp_path)
    for name in "abc":
        (files.computed / name).touch()
    monkeypatch.setattr(room, "is_full", lambda _: len(list(files.computed.iterdir())) > 1)
    with room.using_reserve(tmp_path):
        assert not (tmp_path / room.RESERVE).exists()
        assert len(list(files.computed.iterdir())) == 1
    assert (tmp_path / room.RESERVE).stat().st_size == room.RESERVE_BYTES
