import json
from pathlib import Path

import numpy as np
import polars as pl

from model.ingest.read import read_folder
from model.simulators.epidemic import WorldSpec, simulate


def test_a_world_is_written_with_its_truth(whatif):
    options = "--seed", "3", "--regions", "6", "--days", "140", "--harmful", "--missing", "0"
    assert "curfew" in whatif("simulate", "epidemic", "w", *options).text
    facts = json.loads(Path("w/truth.json").read_text())
    world = simulate(WorldSpec(**facts["settings"]))
    np.testing.assert_array_equal(read_folder(Path("w")).panel.values, world.panel.values)
    assert facts["planted"]["effects"] == world.truth.effects

    truth = pl.read_csv("w/truth.csv").filter(outcome="cases")
    effects = dict(truth.group_by("policy").agg(pl.sum("effect")).rows())
    assert effects["surface_cleaning"] == 0
    assert effects["curfew"] < 0 < effects["masks"]
    lifted = world.panel.calendar.copy()
    lifted[-28:, :, world.panel.policies.index("masks")] = 0
    expected = world.replay(lifted) - world.replay(world.panel.calendar)
    np.testing.assert_allclose(effects["masks"], expected[..., 0].sum(), rtol=1e-5)


def test_a_cohort_has_a_truth_for_every_patient_and_region(whatif):
    assert whatif("simulate", "tumour", "c", "--patients", "5", "--regions", "2").status == 0
    assert len(set(read_folder(Path("c")).panel.systems)) == 5
    truth = pl.read_csv("c/truth.csv")
    assert truth.n_unique(["system", "region", "policy"]) == truth.height == 5 * 2 * 2
    assert truth["effect"].sum() > 0


def test_a_folder_with_files_is_left_alone(whatif):
    Path("observations.csv").write_text("mine")
    assert "is not empty" in whatif("simulate", "epidemic", ".").error
    assert Path("observations.csv").read_text() == "mine"


def test_a_setting_out_of_range_is_named_as_its_option(whatif):
    error = whatif("simulate", "epidemic", "w", "--delay-days", "99").error
    assert "--delay-days must be less than or equal to 21" in error
    assert not Path("w").exists()


def test_laws_are_written_with_the_truth_of_an_average_year(whatif):
    assert whatif("simulate", "policy", "p", "--regions", "6", "--covariate").status == 0
    dataset, truth = read_folder(Path("p")), pl.read_csv("p/truth.csv", try_parse_dates=True)
    assert (dataset.step, dataset.kinds["smoking_rate"]) == ("year", "rate")
    years = dataset.observations.filter(pl.col("date") >= truth["start"][0])
    np.testing.assert_allclose(truth["baseline"].mean(), years["smoking_rate"].mean(), rtol=1e-5)
