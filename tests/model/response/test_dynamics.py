import numpy as np
import torch
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from model.response.dynamics import Feedback, carry
from model.response.terms import convolution, kernel

DAYS = 84
NEIGHBOURS = torch.tensor([[0, 1], [1, 0], [2, 2]])
MIXING = torch.tensor([[0, 0.1], [0, 0.2], [0, 0]])
FEEDBACK = Feedback(*map(torch.tensor, (0.2, 1.0, 0.01, 3e-4, 0.005, 0.002)))
LEVEL = torch.tensor([1.0, 0.3, 2.0]) * (1 + 0.5 * torch.sin(torch.arange(DAYS) / 15))[:, None]
PUSH = (0.05 * torch.arange(DAYS))[:, None, None] * torch.tensor([[1.0], [0], [0]])


def solved(push=PUSH, **solver):
    return carry(push, LEVEL[: len(push)], NEIGHBOURS, MIXING, FEEDBACK, **solver)[..., 0]


def test_the_solve_follows_the_equations():
    mixing = np.array([[0, 0.1, 0], [0.2, 0, 0], [0, 0, 0]])

    def slope(t, state):
        ratio, excess = state.reshape(2, 3)
        x = np.array([np.interp(t, range(DAYS), series) for series in LEVEL.T])
        usual, now = (np.log(1 + (mixing @ y + 0.01) / y) for y in (x, x * np.exp(ratio)))
        growth = (
            [0.05, 0, 0] + 0.2 * (now - usual + np.log(1 - 3e-4 * excess / 0.2)) - 0.002 * ratio
        )
        return [*growth, *(x * np.expm1(ratio) - 0.005 * excess)]

    exact = solve_ivp(slope, (0, DAYS - 1), np.zeros(6), t_eval=range(DAYS), rtol=1e-8).y[:3].T
    assert_allclose(solved(method="rk4", step=0.25), exact, atol=2e-3)


def test_the_two_day_midpoint_rule_is_within_a_hundredth_of_a_fine_rk4_solve():
    assert_allclose(solved(), solved(method="rk4", step=0.25), atol=0.01)


def test_an_effect_spills_to_linked_regions_only_and_saturates():
    own, linked, apart = solved()[-1]
    assert 0 < linked < own < 0.7 * PUSH[-1, 0, 0]
    assert apart == 0


def test_no_day_depends_on_a_later_one():
    for days in (1, 2, 3, 20, 21):
        assert_allclose(solved(PUSH[:days]), solved()[:days], atol=1e-6)


def test_a_lag_delays_a_series_by_its_mean():
    weights = kernel(torch.tensor(8.0), torch.tensor(4.0))
    pulse = torch.eye(70)[5]
    lagged = convolution(weights, 70) @ pulse
    assert not lagged[:6].any()
    assert_allclose(lagged @ torch.arange(70.0), 13, atol=0.01)
    assert_allclose(convolution(weights, 70, cumulative=True) @ pulse, lagged.cumsum(0), atol=1e-6)
