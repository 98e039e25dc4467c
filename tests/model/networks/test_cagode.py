from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from model.core.forecaster import roll_out_calendar
from model.networks.common.recent import without_backlogs


@pytest.fixture(params=["cagode", "cagode-paper"])
def fitted(request, quick_model, small_world):
    method = deepcopy(quick_model(request.param).forecaster).cpu()
    network = method.baseline.members[0]
    batch = method.baseline.training_windows(small_world.panel).gather(
        np.array([[0, 70], [0, 90]]), network.horizon
    )
    return network, batch


def test_the_loss_reaches_every_part(fitted):
    network, batch = fitted
    batch = replace(batch, future_flows=1.1 * batch.future_flows)
    torch.nn.init.constant_(network.edge_decoder.out[-1].weight, 0.01)
    network.zero_grad()
    network.loss(batch, 1, torch.Generator().manual_seed(0)).backward()
    idle = [name for name, p in network.named_parameters() if p.grad is None or not p.grad.any()]
    assert not idle


def test_the_initial_state_is_sampled(fitted):
    network, batch = fitted
    one, again, other = (
        network.latent(batch, torch.Generator().manual_seed(seed)).states for seed in (0, 0, 1)
    )
    assert torch.equal(one, again)
    assert not torch.equal(one, other)


def test_balancing_trains_the_adversaries_and_pushes_the_state_against_them(fitted):
    network, batch = fitted
    latent = network.latent(batch, None)
    for which in (0, 1):
        states = latent.states.detach().requires_grad_()
        before = network.balancing(batch, replace(latent, states=states))[which]
        (gradient,) = torch.autograd.grad(before, states)
        stepped = replace(latent, states=states - 0.05 * gradient / gradient.norm())
        assert network.balancing(batch, stepped)[which] > before


def test_interference_is_the_share_of_treated_neighbours(fitted):
    network, batch = fitted
    for parameter in network.interference_decoder.parameters():
        parameter.data.zero_()
    on = (batch.dose[:, batch.history :: network.config.interval] > 0).double().numpy()
    shares = [
        on[batch.neighbours[node][batch.past_flows[node, -1] > 0]].mean(0)
        for node in range(len(on))
    ]
    found = network.balancing(batch, network.latent(batch, None))[1]
    assert_allclose(found.item(), np.mean(np.square(shares)), rtol=1e-5)


def test_two_policies_give_different_trajectories(trained, small_world):
    panel = small_world.panel
    calendars = [panel.held(100), panel.held(100)]
    for policy, calendar in enumerate(calendars):
        calendar[70:] = np.eye(len(panel.policies))[policy]
    first, second = (roll_out_calendar(trained.forecaster, panel, c, 70) for c in calendars)
    assert not np.array_equal(first.scenario, second.scenario)


def test_a_backlog_is_cut_to_the_usual_peak_and_weekly_reporting_is_left_alone():
    steady, weekly = [100.0] * 7, [0, 0, 700.0, 0, 0, 0, 0]
    dumped = [*steady[:6], 5000.0]
    weeks = torch.tensor([[steady, steady, steady, dumped], [weekly] * 4])[..., None]
    assert_allclose(without_backlogs(weeks)[..., 0], [[700, 700, 700, 750], [700] * 4])
