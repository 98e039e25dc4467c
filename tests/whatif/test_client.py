import copy
import os
import subprocess
import sys
from datetime import date
from io import BytesIO

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import whatif
from tests.servers import lift_masks


@pytest.fixture(scope="module")
def answer(client):
    return client.answer(lift_masks())


def test_dates_and_arrays_may_stand_in_a_request(client, answer):
    edits = [{"op": "remove", "policy": "masks", "start": pd.Timestamp("2021-05-01")}]
    assert client.ask("demo", edits, end=date(2021, 6, 11))["id"] == answer["id"]
    assert client.ask("demo", edits, over=np.array(["R01"]))["over"] == ["R01"]


def test_an_answers_frames_and_plot_hold_the_apis_numbers(server, answer):
    csv = server.client.get(f"/v1/scenarios/{answer['id']}/table?format=parquet").content
    assert_frame_equal(answer.table(), pl.read_parquet(BytesIO(csv)))
    assert set(answer.table("R01", frames="pandas")["region"]) == {"R01"}
    assert answer.totals()["effect", "effect_lower", "effect_upper"].row(0) == answer.effect()
    assert answer.series()["date"].max() == date(2021, 6, 11)
    curves = {trace.legendgroup: trace.y for trace in answer.plot("deaths").data if trace.name}
    assert list(curves["scenario"]) == answer["series"]["deaths"]["scenario"]["median"]
    assert copy.deepcopy(answer) == answer


def test_a_result_reads_as_its_sentences_and_users_text_stays_text(client, answer):
    assert repr(answer).startswith(answer.sentence)
    assert all(caution in repr(answer) for caution in answer.cautions)
    rows = pl.DataFrame({"date": ["2021-01-01"], "region": "A", "cases": 1, "<script>": 1})
    shown = client.check_data(rows)._repr_html_()
    assert "&lt;script&gt;" in shown
    assert "<script>" not in shown


def test_a_printed_answer_says_that_its_rule_never_fired_and_gives_the_threshold(client):
    rule = {"op": "rule", "policy": "masks", "outcome": "cases", "on_above": 1e6, "off_below": 1e6}
    printed = repr(client.ask("demo", [rule], end="2021-03-01", thresholds={"cases": 500}))
    assert "The rule keeps “masks” in force for 0 days" in printed
    assert "time above 500" in printed


def test_frames_of_either_kind_give_the_same_dataset_as_a_file(client, tmp_path):
    columns = {"date": ["2019Q4", "2020Q1"], "region": ["06", "06"], "rate": [1.234, None]}
    columns |= {"law": [False, True], "cases": [3, 4]}
    pl.DataFrame(columns).write_csv(file := tmp_path / "any name.csv")
    indexed = pd.DataFrame(columns).astype({"region": "category"})
    indexed = indexed.set_index(pd.PeriodIndex(indexed.pop("date"), freq="Q"))
    found = [client.check_data(each) for each in (file, pl.DataFrame(columns), indexed)]
    assert {(each["digest"], each["step"]) for each in found} == {(found[0]["digest"], "quarter")}


def test_an_evaluation_reads_as_a_table_of_its_backtests(client):
    found = client.evaluate("demo", effort="quick", until="2021-04-01", origins=1, shuffles=0)
    error = found["backtests"][0]["overall"]["mae"]
    assert repr(found).split("\ncases")[1].split()[0] == f"{error:,.4g}"


def test_a_refusal_names_its_cause_code_and_field(client):
    with pytest.raises(whatif.WhatifError, match="Did you mean 'masks'") as refusal:
        client.ask("demo", [{"op": "remove", "policy": "maks"}])
    assert refusal.value.code == "invalid_input"
    assert "policy" in refusal.value.field
    with pytest.raises(whatif.WhatifError, match="no file or folder"):
        client.add_data("x", "absent")


BESIDE = """
import sys, whatif
assert not {"torch", "polars", "fastapi", "model"} & set(sys.modules)
with whatif.Client() as client:
    print(client.add_data("mine", "rows.csv")["dataset"], client.dataset("mine").series().rows())
import app, model
print(model.mine, app.mine)
"""


def test_the_local_home_works_beside_a_users_own_model_py(tmp_path):
    for name in ("model", "app", "workers"):
        (tmp_path / f"{name}.py").write_text("mine = True")
    (tmp_path / "rows.csv").write_text("year,region,sales,law\n2020,A,5,1\n")
    environment = {name: value for name, value in os.environ.items() if "WHATIF" not in name}
    done = subprocess.run(
        [sys.executable, "-c", BESIDE],
        cwd=tmp_path,
        env=environment | {"WHATIF_HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "mine@1 [(datetime.date(2020, 12, 31), 5.0)]\nTrue True\n", done.stderr
