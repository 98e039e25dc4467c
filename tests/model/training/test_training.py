from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
import torch

from model.compute.run import Run
from model.core.errors import InvalidInput
from model.core.forecaster import roll_out_calendar
from model.core.options import TrainingOptions
from model.ingest.options import ReadOptions
from model.ingest.read import read_folder
from model.networks.common import loop
from model.networks.common.windows import split
from model.training.train import train

QUICK = TrainingOptions(effort="quick")


def same_weights(first, second):
    ours, theirs = first.forecaster.state_dict(), second.forecaster.state_dict()
    return all(torch.allclose(ours[name], theirs[name], atol=1e-6) for name in ours)


@pytest.fixture(scope="module")
def panel(small_world):
    return small_world.panel


@pytest.fixture(scope="module")
def plain(panel):
    return train(panel, QUICK)


def test_validation_dates_come_after_every_training_target(panel, plain):
    windows = plain.forecaster.baseline.training_windows(panel)
    parts = split(windows, 28, 1)
    targets = (
        windows.gather(parts.training, 28, parts.until).future.isfinite().any(-1).cpu().numpy()
    )
    days = parts.training[:, 1].repeat(len(panel.regions))[:, None] + np.arange(28)
    assert days[targets].max() == parts.validation[:, 1].min() - 1
    assert (np.diff(parts.everything[:, 1]) == 1).all()


def test_training_stops_early_and_keeps_the_best_weights(panel, plain):
    method = plain.forecaster
    windows, network = method.baseline.training_windows(panel), method.baseline.members[0]
    stuck = type(network)(
        method.spec, replace(network.config, steps=72, learning_rate=0), network.scale
    )
    before, run = stuck.encoder.embed.weight.clone(), Run()
    loop._stop_early(stuck.to(windows.device), windows, split(windows, 28, 1), 0, run, 1)
    assert len(run.history) == loop.PATIENCE < loop.CHECKS
    assert torch.equal(stuck.encoder.embed.weight.cpu(), before)


def test_a_seed_fixes_the_model_and_progress_only_rises(panel, plain):
    told = []
    assert same_weights(train(panel, QUICK, report=told.append), plain)
    assert not same_weights(train(panel, QUICK.model_copy(update={"seed": 1})), plain)
    fractions = [progress.fraction for progress in told]
    assert fractions == sorted(fractions)
    assert [p.loss for p in told if p.loss] == [loss.loss for loss in plain.card.losses]


def test_nothing_after_until_reaches_the_model(panel):
    options = QUICK.model_copy(update={"until": panel.date_of(99)})
    values = panel.values.copy()
    values[100:] *= 3
    altered = replace(panel, values=values, spans=panel.spans.known_on(99))
    assert same_weights(train(panel, options), train(altered, options))


def test_an_interrupted_training_resumes_to_the_same_model(panel, plain, tmp_path):
    def interrupt(progress):
        if progress.loss and progress.stage.startswith("fit on all"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(panel, QUICK, report=interrupt, resume_dir=tmp_path)
    told = []
    resumed = train(panel, QUICK, report=told.append, resume_dir=tmp_path)
    assert same_weights(resumed, plain)
    assert all(progress.stage.startswith("fit on all") for progress in told if progress.loss)
    assert resumed.card.losses == plain.card.losses
    for checkpoint in tmp_path.iterdir():
        checkpoint.write_bytes(b"damaged")
    assert same_weights(train(panel, QUICK, resume_dir=tmp_path), plain)


def test_a_challenger_is_compared_on_days_held_out_from_its_fit(panel, plain):
    card = train(panel, QUICK, champion=plain, warm=True).card
    # The champion has seen those days, so the backtest owes nothing to its weights.
    assert card.evaluation.backtests == plain.card.evaluation.backtests
    comparison = card.comparison
    assert (comparison.start, comparison.end) == (panel.last - timedelta(27), panel.last)
    assert comparison.champion_saw_days == 28
    assert comparison.no_worse
    assert [shift.policy for shift in comparison.effects] == list(panel.policies)


def test_a_warm_backtest_covers_only_days_that_the_champion_has_not_seen(panel, plain):
    earlier = replace(
        plain, card=plain.card.model_copy(update={"until": panel.last - timedelta(16)})
    )
    card = train(panel, QUICK, champion=earlier, warm=True).card
    assert card.evaluation.backtests[0].origins == [panel.last - timedelta(14)]
    assert card.comparison.champion_saw_days == 0


def test_a_worse_challenger_is_not_promoted(panel, plain):
    worse = train(panel, QUICK.model_copy(update={"method": "cagode-paper"}), champion=plain)
    assert worse.card.comparison.challenger_wis > 1.3 * worse.card.comparison.champion_wis
    assert not worse.card.comparison.no_worse


def test_a_warm_start_from_another_kind_of_model_is_refused(panel, plain):
    with pytest.raises(InvalidInput, match="differs in its outcomes"):
        train(panel, QUICK.model_copy(update={"outcomes": ("cases",)}), champion=plain, warm=True)


def test_regions_without_cases_or_without_data_do_not_stop_training(panel):
    values = panel.values.copy()
    values[:, 0], values[:, 1], values[60:, 2] = 0, np.nan, np.nan
    sparse = replace(panel, values=values, population=np.full(len(panel.regions), np.nan))
    calendar = np.zeros_like(sparse.held(panel.steps + 28))
    rollout = roll_out_calendar(train(sparse, QUICK).forecaster, sparse, calendar, 30)
    assert np.isfinite(rollout.scenario).all()
    assert not rollout.scenario[:, : panel.steps - 30, 0].any()
    assert np.median(rollout.baseline[0, -28:, 0].sum(0)) < 28


def test_the_unit_of_a_dose_does_not_matter(panel, plain):
    dosed = replace(panel, spans=replace(panel.spans, level=500 * panel.spans.level))
    assert train(dosed, QUICK).card.policies == plain.card.policies


def test_after_blank_weeks_a_forecast_starts_from_the_last_level_seen(panel):
    values = panel.values.copy()
    values[-35:] = np.nan
    silent = replace(panel, values=values)
    forecaster = train(silent, QUICK).forecaster
    rollout = roll_out_calendar(forecaster, silent, silent.held(panel.steps + 7), panel.steps)
    last_seen = np.nanmean(values[-42:-35, :, 0], 0).sum()
    assert 0.5 < np.median(rollout.baseline[0].mean(0).sum(0)) / last_seen < 2


def test_a_quick_training_has_the_effects_of_a_full_one(small_world, quick_model):
    full = train(small_world.panel, TrainingOptions()).forecaster.effects.state_dict()
    for name, tensor in quick_model().forecaster.effects.state_dict().items():
        assert tensor.equal(full[name]), name


def test_an_equal_model_takes_over_from_a_champion_that_alone_saw_the_newest_laws(reference_data):
    path = next((reference_data / "upstream" / "synth-inference").rglob("CPS.csv"))
    panel = read_folder(path, ReadOptions(columns={"state": "region"})).panel
    options = TrainingOptions(outcomes=("urate",))
    contest = train(panel, options, champion=train(panel, options)).card.comparison
    assert contest.no_worse
    assert "so the new one was too" in contest.reason
