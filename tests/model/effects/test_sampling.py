import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import truncnorm

from model.effects.contagion.prior import FIXED, POOLED, Prior
from model.effects.contagion.sampling import representative, sample


def drawn(precision, estimate, kind, sign=None, scale=1.0):
    precision, size = np.array(precision, float), len(estimate)
    prior = Prior(np.full(size, scale), np.array(kind), np.array(sign or [0] * size))
    return sample(precision, precision @ estimate, prior, 3000, np.random.default_rng(0))


def test_normal_priors_give_the_exact_posterior():
    precision = np.array([[4.0, 1.5], [1.5, 2.0]])
    covariance = np.linalg.inv(precision + np.eye(2) / 4)
    draws = drawn(precision, [1, -2], [FIXED] * 2, scale=2.0)
    assert_allclose(draws.mean(0), covariance @ precision @ [1, -2], atol=0.04)
    assert_allclose(np.cov(draws.T), covariance, atol=0.04)


def test_a_signed_term_follows_the_truncated_normal_even_far_into_its_tail():
    for estimate in (0.5, 20):
        draws = drawn(np.diag([3, 3]), [estimate, 1], [FIXED] * 2, sign=[-1, 0])
        mean = 0.75 * estimate
        assert draws[:, 0].max() <= 0
        assert_allclose(
            draws[:, 0].mean(), truncnorm.mean(-np.inf, -mean / 0.5, mean, 0.5), rtol=0.06
        )
        assert_allclose(draws[:, 1].mean(), 0.75, atol=0.04)


def test_a_term_without_data_takes_the_range_of_the_terms_it_is_pooled_with():
    draws = drawn(np.diag([1e4] * 5 + [0]), [-1, -2, -3, -2, -1.5, 0], [POOLED] * 6)
    lower, median, upper = np.quantile(draws[:, -1], [0.05, 0.5, 0.95])
    assert lower < -2.7 < median < -1 < upper


def test_the_horseshoe_keeps_a_clear_term_and_shrinks_noise():
    means = drawn(np.eye(10) * 100, [2, *[0.1, -0.1, 0.05] * 3], [0] * 10, scale=0.1).mean(0)
    assert abs(means[0] - 2) < 0.05
    assert np.abs(means[1:]).max() < 0.06


def test_representative_rows_keep_each_columns_interval():
    rows = np.random.default_rng(0).standard_t(5, (2000, 30))
    whole = np.quantile(rows, [0.05, 0.95], axis=0)
    kept = np.quantile(rows[representative(rows, 128)], [0.05, 0.95], axis=0)
    assert (np.abs(kept - whole) < 0.1 * (whole[1] - whole[0])).all()
