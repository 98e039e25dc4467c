from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose

from model.core.card import Interval
from model.core.errors import InvalidInput
from model.core.options import EvaluationOptions, TrainingOptions
from model.core.scores import QUANTILES, weighted_interval_score
from model.core.spans import Spans
from model.effects.base import Diagnosis, OwnEvidence
from model.evaluation.backtest import fold, scores
from model.evaluation.grades import Effect, _card
from model.evaluation.support import Support, support_of
from model.training.evaluate import evaluate


def test_the_weighted_interval_score_agrees_with_its_interval_form():
    quantiles, truth = 100 * QUANTILES**2, 70.0
    total = abs(truth - quantiles[11]) / 2
    for level, lower, upper in zip(QUANTILES[:11], quantiles, quantiles[::-1], strict=False):
        alpha = 2 * level
        total += alpha / 2 * (upper - lower + 2 / alpha * max(lower - truth, truth - upper, 0))
    assert_allclose(weighted_interval_score(quantiles, np.array(truth)), total / 11.5)


def test_scores_leave_out_cells_without_a_truth():
    quantiles = np.tile(100 * QUANTILES, (3, 1))
    found = scores(quantiles, np.array([53, 99, np.nan]), np.array([50.0, 50, 50]) + 3)
    assert (found.mae, found.naive_mae, found.coverage) == pytest.approx((26, 23, 0.5))


def test_the_naive_forecast_repeats_the_last_week(quick_model, small_world):
    panel = replace(small_world.panel, values=np.nan_to_num(small_world.panel.values))
    found = fold(quick_model().forecaster, panel, 100, 14)
    assert_allclose(found.naive[0], [panel.values[93:100, :, 0].sum(0)] * 2)
    assert_allclose(found.truth[0, 1], panel.values[107:114, :, 0].sum(0))


def test_an_evaluation_rolls_over_origins_horizons_and_regions(small_world):
    panel, options = small_world.panel, EvaluationOptions(origins=2, horizon_days=14, shuffles=4)
    found = evaluate(panel, TrainingOptions(effort="quick"), options)
    cases = found.backtests[0]
    assert cases.origins == [panel.last - timedelta(28), panel.last - timedelta(14)]
    assert [row.days_ahead for row in cases.by_horizon] == [7, 14]
    assert {row.region for row in cases.by_region} == set(panel.regions)
    assert [(p.policy, len(p.shuffled)) for p in found.placebos] == [(p, 4) for p in panel.policies]


def test_a_horizon_longer_than_the_data_is_refused(small_world):
    with pytest.raises(InvalidInput, match="Shorten `horizon_days`"):
        evaluate(small_world.panel, TrainingOptions(), EvaluationOptions(horizon_days=150))


def test_support_counts_switches_and_sees_through_a_date_shared_by_all_regions(small_world):
    calendar = np.zeros((140, 6, 3), np.float32)
    calendar[50:, :, 0] = 1
    calendar[20:30, 0, 1] = calendar[90:, 1, 1] = 1
    panel = replace(small_world.panel, policies=("a", "b", "c"), spans=Spans.of(calendar))
    everywhere, staggered, never = support_of(panel, "cases", 7)
    assert (everywhere.switches, everywhere.separability) == (6, 0)
    assert (staggered.switches, staggered.regions, staggered.longest_on_days) == (3, 2, 50)
    assert staggered.separability > 0.8
    assert (never.switches, never.longest_off_days) == (0, 140)


def test_a_change_of_level_is_a_switch(small_world):
    tiers = np.random.default_rng(0).permuted(np.tile([[1], [2], [3], [4], [5]], 6), axis=0)
    calendar = tiers.repeat(28, 0)[..., None].astype(np.float32)
    panel = replace(small_world.panel, policies=("tier",), spans=Spans.of(calendar))
    (support,) = support_of(panel, "cases", 7)
    assert (support.switches, support.regions) == (24, 6)
    assert support.separability > 0.5


def test_a_card_shows_only_its_own_models_checks(trained, method):
    card = trained.card
    assert bool(card.evaluation.placebos) == bool(card.sampling) == (method == "cagode")
    assert card.retrain is None


@pytest.mark.parametrize(
    ("own", "deaths", "grades"),
    [
        (OwnEvidence(z=-5, share=0.9), (-0.3, -0.1), ["good", "good"]),
        (OwnEvidence(z=-5, share=0.9), (-0.3, 0.1), ["good", "weak"]),
        (OwnEvidence(z=-1, share=0.6), (-0.3, -0.1), ["weak", "weak"]),
        (OwnEvidence(z=-1, share=0.1), (-0.3, -0.1), ["none", "none"]),
    ],
)
def test_each_outcome_is_graded_by_the_policys_own_evidence(
    quick_model, small_world, own, deaths, grades
):
    spec = quick_model().forecaster.spec.model_copy(update={"quick": False})
    effect = {
        name: Interval(median=-0.2, lower=lower, upper=upper)
        for name, (lower, upper) in {"cases": (-0.3, -0.1), "deaths": deaths}.items()
    }
    support = Support(50, 20, 0.9, [], 0.9, [], 100, 100)
    diagnosis = Diagnosis({"masks": []}, own_evidence={"masks": own})
    both = Effect(effect, {})
    card = _card("masks", support, both, both, diagnosis, spec, small_world.panel)
    assert list(card.grades.values()) == grades
