import numpy as np
import torch
from numpy.testing import assert_allclose
from torchdiffeq import odeint

from model.effects.contagion.mechanism.dynamics import Feedback, integrate
from model.effects.contagion.mechanism.lags import kernel, lagged

DAYS = 84
NEIGHBOURS = torch.tensor([[0, 1], [1, 0], [2, 2]])
MIXING = torch.tensor([[0, 0.1], [0, 0.2], [0, 0]])
FEEDBACK = Feedback(*map(torch.tensor, (0.2, 1.0, 0.01, 3e-4, 0.005, 0.002)))
LEVEL = torch.tensor([1.0, 0.3, 2.0]) * (1 + 0.5 * torch.sin(torch.arange(DAYS) / 15))[:, None]
PUSH = (0.05 * torch.arange(DAYS))[:, None, None] * torch.tensor([[1.0], [0], [0]])


def solved(push=PUSH):
    days = integrate(push, LEVEL[: len(push)], NEIGHBOURS[None], MIXING[None], FEEDBACK)
    return torch.stack(list(days))[..., 0]


def test_the_two_day_midpoint_rule_is_within_a_hundredth_of_a_fine_rk4_solve():
    mixing = torch.tensor([[0, 0.1, 0], [0.2, 0, 0], [0, 0, 0]]).double()

    def slope(t, state):
        ratio, excess = state
        x = torch.tensor([np.interp(t, range(DAYS), series) for series in LEVEL.T])
        usual, now = ((1 + (mixing @ y + 0.01) / y).log() for y in (x, x * ratio.exp()))
        growth = PUSH[1, :, 0] + 0.2 * (now - usual + (1 - 3e-4 * excess / 0.2).log())
        return torch.stack([growth - 0.002 * ratio, x * ratio.expm1() - 0.005 * excess])

    start, days = torch.zeros(2, 3).double(), torch.arange(DAYS).double()
    fine = odeint(slope, start, days, method="rk4", options={"step_size": 0.25})
    assert_allclose(solved(), fine[:, 0], atol=0.01)


def test_feedback_as_fast_as_a_fit_allows_settles_without_ringing():
    # The second region has next to nothing of its own, so it follows the first at the full rate.
    fast = Feedback(*map(torch.tensor, (0.9, 1.0, 0.0, 0.0, 0.005, 0.0)))
    level = torch.tensor([1.0, 1e-4, 1.0]).expand(DAYS, -1)
    days = integrate(PUSH.clamp(max=0.5), level, NEIGHBOURS[None], MIXING[None], fast)
    first, second, _ = torch.stack(list(days))[-10:, :, 0].T
    assert_allclose(second, first, atol=0.01)


def test_graphs_side_by_side_are_solved_as_if_alone_whether_dense_or_sparse():
    push, level = torch.cat([PUSH, -PUSH], 1), LEVEL.repeat(1, 2)
    for slots in (slice(None), slice(1, 2)):
        edges = (torch.stack([x[:, slots]] * 2) for x in (NEIGHBOURS, MIXING))
        both = torch.stack(list(integrate(push, level, *edges, FEEDBACK)))[..., 0]
        assert_allclose(both, torch.cat([solved(), solved(-PUSH)], 1), atol=1e-5)


def test_an_effect_spills_to_linked_regions_only_and_saturates():
    own, linked, apart = solved()[-1]
    assert 0 < linked < own < 0.7 * PUSH[-1, 0, 0]
    assert apart == 0


def test_no_day_depends_on_a_later_one():
    for days in (1, 2, 3, 20, 21):
        assert_allclose(solved(PUSH[:days]), solved()[:days], atol=1e-6)


def test_a_lag_delays_a_series_by_its_mean():
    weights = kernel(torch.tensor(8.0), torch.tensor(4.0))
    delayed = lagged(weights, torch.eye(70)[:, 5:6])[:, 0]
    assert not delayed[:6].any()
    assert_allclose(delayed @ torch.arange(70.0), 13, atol=0.01)


def test_a_long_series_is_lagged_in_chunks_as_it_would_be_whole():
    weights, series = kernel(torch.tensor(20.0), torch.tensor(2.0)), torch.arange(400.0).sin()
    whole = np.convolve(series, weights)[:400]
    for past in (0, 30, 399):
        assert_allclose(lagged(weights, series[:, None], past)[:, 0], whole[past:], atol=1e-6)
