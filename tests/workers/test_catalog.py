import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from model.core.errors import WhatifError
from model.ingest.read import read_folder
from workers.catalog import database
from workers.catalog.revision import RevisionReader
from workers.catalog.tables import datasets, keys, metadata, revision
from workers.errors import Conflict, NotFound
from workers.requests.answers import stored_answer
from workers.requests.batches.orders import listed
from workers.settings import Settings
from workers.store.datasets import add_dataset, find_dataset
from workers.store.home import Home
from workers.store.keys import create_key, list_keys, read_keyring, revoke_key


def test_the_migrations_build_exactly_the_tables_that_the_code_uses(home):
    with home.catalog.write() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []
    scripts = ScriptDirectory(Path(database.__file__).with_name("migrations"))
    assert scripts.get_current_head() == database.FORMAT


def test_answers_and_listed_batches_of_format_1_are_the_same_after_migrating(settings, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(database, "FORMAT", "1")
        home = Home(settings)
    content = json.dumps([[{"model": "d\u00e9mo\\"}, 0]])
    with home.catalog.write() as db:
        db.execute(text("INSERT INTO batch_items VALUES ('b', 0, :content)"), {"content": content})
        answer = text("INSERT INTO answers VALUES ('a', 'm', 'd', 't', 0, '{}', :body)")
        db.execute(answer, {"body": content.encode()})
    home.close()
    with closing(Home(settings)) as home:
        assert stored_answer(home, "a") == content.encode()
        assert listed(home, "b", range(1)) == json.loads(content)


def test_many_may_open_an_empty_home_at_once(settings):
    with ThreadPoolExecutor(4) as pool:
        homes = list(pool.map(Home, [settings] * 4))
    assert len(homes[0].catalog.rows(revision.select())) == 1
    for home in homes:
        home.close()


def test_a_catalog_from_a_newer_release_is_refused(home):
    with home.catalog.write() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(WhatifError, match="Upgrade whatif"):
        Home(home.settings)


def test_a_wrong_database_url_is_explained_without_its_password(tmp_path):
    with pytest.raises(WhatifError, match="must look like") as caught:
        Home(Settings(home=tmp_path, database_url="mysql://me:secret@127.0.0.1/whatif"))
    assert "secret" not in str(caught.value)


def test_versions_added_at_once_get_a_number_each(home, demo_files):
    dataset = read_folder(demo_files)
    with ThreadPoolExecutor(3) as pool:
        added = pool.map(lambda _: add_dataset(home, "demo", dataset).version, range(3))
    assert sorted(added) == [1, 2, 3]
    assert (find_dataset(home, "demo").version, find_dataset(home, "demo@2").version) == (3, 2)


def test_a_name_is_one_name_in_any_letter_case(home, demo_files):
    dataset = read_folder(demo_files)
    added = [add_dataset(home, name, dataset).dataset for name in ("Towns", "tOWNS")]
    assert added == ["Towns@1", "Towns@2"]
    assert [find_dataset(home, ref).version for ref in ("towns", "TOWNS@1")] == [2, 1]
    with pytest.raises(NotFound, match="latest versions are Towns@1, Towns@2"):
        find_dataset(home, "towns@3")
    with home.catalog.change() as db:
        db.execute(datasets.update().where(datasets.c.version == 2).values(name="towns"))
    assert [find_dataset(home, name).name for name in ("Towns", "towns")] == ["Towns", "towns"]


@pytest.mark.parametrize("ref", ["", "a\0b", "demo@", "demo@99999999999", "../demo"])
def test_any_text_is_safe_to_look_up(home, ref):
    with pytest.raises(NotFound):
        find_dataset(home, ref)


def test_a_reader_sees_each_change_that_came_before_its_call(home):
    async def observe():
        reader, seen = RevisionReader(home.catalog), []
        for name in "abc":
            create_key(home, name, "analyst")
            seen.append(set(await asyncio.gather(*(reader.read() for _ in range(20)))))
        reader.close()
        return seen

    assert asyncio.run(observe()) == [{1}, {2}, {3}]


def test_a_key_is_stored_only_as_a_hash_and_works_until_it_is_revoked(home):
    assert not read_keyring(home).required
    key, secret = create_key(home, "ana", "analyst")
    assert secret[7:] not in str(home.catalog.rows(keys.select()))
    assert read_keyring(home).find(secret) == key
    with pytest.raises(Conflict):
        create_key(home, "ana", "operator")
    with pytest.raises(NotFound, match="Did you mean 'ana'"):
        revoke_key(home, "anna")
    assert [revoke_key(home, "ana")] == list_keys(home)
    assert read_keyring(home).find(secret) is None
    assert read_keyring(home).required


def test_settings_pass_to_another_process_unchanged(monkeypatch, tmp_path):
    origins = "https://a.example/, https://b.example"
    settings = Settings(home=tmp_path, cors_origins=origins, warm_models=0)
    for name, value in settings.environment().items():
        monkeypatch.setenv(name, value)
    assert Settings() == settings
    assert settings.cors_origins == ("https://a.example", "https://b.example")
