import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from tests.app.cli.conftest import spawned, write_json
from tests.servers import lift_masks

TEXT = json.dumps(lift_masks(), indent=2)


def test_the_sentence_comes_first_then_the_cautions_and_the_figures(remote, server):
    answer = server.ask(lift_masks())
    lines = remote("run", write_json("s.json", lift_masks())).text.splitlines()
    cases, [evidence] = answer["summary"]["cases"], answer["evidence"]
    assert lines[0] == cases["sentence"]
    assert f"Evidence for masks: {evidence['grade']}" in lines
    told = [f"  {caution['text']}" for caution in answer["cautions"]]
    assert lines[3 : 4 + len(told)] == ["Cautions", *told]
    row, effect = (
        next(line for line in lines if line.startswith("Effect ")),
        cases["figures"]["effect"],
    )
    assert row.split() == " ".join(effect.values()).split()
    assert all(f"  {note['text']}" in lines for note in answer["notes"])


def test_an_edit_that_did_nothing_is_shown_however_many_others_did_something(remote):
    scenario = lift_masks()
    scenario["edits"].append({"op": "add", "policy": "stay_at_home", "start": "2022-01-01"})
    cautions = remote("run", write_json("s.json", scenario)).text.split("\n\n")[1]
    assert "begin after 11 June 2021" in cautions


def test_the_local_home_gives_the_servers_answer(server, demo_home, own_home):
    shutil.copytree(demo_home, own_home)
    local = spawned("run", "-", "--json", input=TEXT)
    assert local.json["summary"] == server.ask(lift_masks())["summary"]
    assert local.err == ""
    assert spawned("run", "-", "--json", input=TEXT) == local


def test_a_worker_that_was_started_in_vain_is_stopped_and_says_nothing(own_home):
    # It shares the command's standard error, which is read to its end, so it cannot linger unseen.
    assert "No model 'demo'" in spawned("run", write_json("s.json", lift_masks()), timeout=60).error
    shutil.rmtree(own_home)
    own_home.write_text("not a folder")
    assert "Set WHATIF_HOME" in spawned("run", "s.json").error


def test_files_are_saved_beside_clean_json(remote):
    files = "--out", "t.PARQUET", "--brief", "b.html", "--hubverse", "h.csv"
    answer = remote("run", write_json("s.json", lift_masks()), "--json", *files).json
    assert pl.read_parquet("t.PARQUET").height == 24 * 42 * 2
    assert set(pl.read_csv("h.csv")["output_type"]) == {"quantile"}
    assert answer["model"] in Path("b.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "s.json"], "would be overwritten"),
        (["--out", "t.csv", "--hubverse", "./t.csv"], "would be overwritten"),
        (["--out", "t.txt"], "must end in one of .csv"),
        (["--out", "absent/t.csv"], "no folder absent"),
        (["--out", "."], "is a folder"),
        (["--brief", "b.pdf"], "must end in .html"),
    ],
)
def test_a_file_that_cannot_be_saved_is_refused_before_any_work(remote, options, message):
    outcome = remote("run", write_json("s.json", lift_masks()), *options)
    assert message in outcome.error
    assert outcome.out == ""
    assert json.loads(Path("s.json").read_text()) == lift_masks()


def test_a_failed_download_leaves_the_earlier_file(remote):
    Path("h.csv").write_text("earlier")
    short = write_json("s.json", lift_masks(end="2021-05-03"))
    assert "week" in remote("run", short, "--hubverse", "h.csv").error
    assert Path("h.csv").read_text() == "earlier"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_gives_the_same_answer(remote, server, encoding):
    Path("s.json").write_text(TEXT, encoding, newline="\r\n")
    assert remote("run", "s.json", "--json").json == server.ask(lift_masks())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace("edits", "edit"), "Did you mean 'edits'?"),
        (TEXT.replace('"policy"', '"polcy"'), "Did you mean 'policy'?"),
        (TEXT.replace("masks", "mask"), "Did you mean 'masks'?"),
        (TEXT.replace('"demo"', '"demo", "end": "2021-07-01"'), "'end' twice"),
        (TEXT.replace('"demo"', "\u201cdemo\u201d"), "line 2, column 12"),
        (TEXT.replace('"2021-06-11"', '"2021-06-11",'), "no comma after a last item"),
        (TEXT.replace('"2021-06-11"', "NaN"), "`end`"),
        (TEXT[:-1], "at the end"),
        (" \n", "is empty"),
        ("null", "must hold a JSON object"),
        (f"[{TEXT}]", "whatif batch"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_file_is_refused_with_its_cause(remote, content, message):
    Path("s.json").write_text(content, "utf-8")
    assert message in remote("run", "s.json").error


def test_text_in_another_encoding_is_not_guessed_at(remote):
    Path("s.json").write_text(TEXT.replace("masks", "caf\xe9s"), "windows-1252")
    assert "Save it as UTF-8" in remote("run", "s.json").error
