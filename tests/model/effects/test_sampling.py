from itertools import islice

import numpy as np
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from scipy.stats import truncnorm

from model.effects.inference.chains import convergence, representative
from model.effects.inference.gibbs import Sampler
from model.effects.inference.prior import Prior


def drawn(precision, estimate, family, sign=0, scale=1.0):
    columns = np.column_stack([np.eye(len(estimate)), estimate])
    prior = Prior(family, np.full(len(estimate), scale), np.array(sign))
    sampler = Sampler([prior], 8, np.random.default_rng(0))
    gram = sampler.reduced(columns.T @ np.array(precision, float) @ columns)[None]
    return np.concatenate(list(islice(sampler.run(lambda _: gram), 100, 600)))


def test_normal_priors_give_the_exact_posterior():
    precision = np.array([[4.0, 1.5], [1.5, 2.0]])
    covariance = np.linalg.inv(precision + np.eye(2) / 4)
    draws = drawn(precision, [1, -2], "normal", scale=2.0)
    assert_allclose(draws.mean(0), covariance @ precision @ [1, -2], atol=0.04)
    assert_allclose(np.cov(draws.T), covariance, atol=0.04)


def test_a_signed_term_follows_the_truncated_normal_even_far_into_its_tail():
    for estimate in (0.5, 20):
        draws = drawn(np.diag([3, 3]), [estimate, 1], "normal", sign=[-1, 0])
        mean = 0.75 * estimate
        assert draws[:, 0].max() <= 0
        assert_allclose(
            draws[:, 0].mean(), truncnorm.mean(-np.inf, -mean / 0.5, mean, 0.5), rtol=0.06
        )
        assert_allclose(draws[:, 1].mean(), 0.75, atol=0.04)


def test_a_term_without_data_takes_the_range_of_the_terms_it_is_pooled_with():
    draws = drawn(np.diag([1e4] * 5 + [0]), [-1, -2, -3, -2, -1.5, 0], "pooled")
    lower, median, upper = np.quantile(draws[:, -1], [0.05, 0.5, 0.95])
    assert lower < -2.7 < median < -1 < upper


def test_the_horseshoe_keeps_a_clear_term_and_shrinks_noise():
    means = drawn(np.eye(10) * 100, [2, *[0.1, -0.1, 0.05] * 3], "horseshoe", scale=0.1).mean(0)
    assert abs(means[0] - 2) < 0.05
    assert np.abs(means[1:]).max() < 0.06


def test_representative_rows_keep_each_columns_interval():
    rows = np.random.default_rng(0).standard_t(5, (2000, 30))
    whole = np.quantile(rows, [0.05, 0.95], axis=0)
    kept = np.quantile(rows[representative(rows, 128)], [0.05, 0.95], axis=0)
    assert (np.abs(kept - whole) < 0.1 * (whole[1] - whole[0])).all()


def test_chains_converge_unless_they_disagree_or_hardly_move():
    noise = np.random.default_rng(0).normal(size=(4, 500, 2))
    mixed = convergence(noise)
    assert mixed.converged
    assert 1500 < mixed.effective_draws <= 2000
    apart = convergence(noise + np.array([0, 0, 0, 1.5])[:, None, None])
    assert apart.r_hat > 1.1
    assert not apart.converged
    # With an autocorrelation of 0.8, nine draws are worth one.
    assert 150 < convergence(lfilter([1], [1, -0.8], noise, axis=1)).effective_draws < 300
