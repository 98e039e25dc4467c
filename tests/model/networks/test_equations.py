"""The paper's equations, each against plain loops over a small case."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.special import ndtr
from torch.distributions import Normal
from torch.distributions import kl_divergence as reference_kl

from model.networks.cagode.config import Config
from model.networks.cagode.encoder import Encoder, SpatioTemporalAttention, kl_divergence
from model.networks.cagode.fusing import TreatmentFusing
from model.networks.cagode.graph_ode import GraphOde
from model.networks.common.layers import reverse_gradient, time_encoding

NEIGHBOURS = torch.tensor([[0, 1, 2], [1, 2, 0], [2, 0, 2]])
USED = torch.tensor([[True, True, True], [True, True, True], [True, True, False]])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def array(tensor):
    return tensor.detach().double().numpy()


def encoding(t, d):
    waves = (math.sin, math.cos)
    return np.array([waves[i % 2](t / 10000 ** (2 * (i // 2) / d)) for i in range(d)])


def two_layers(layers, x):
    first, last = layers[0], layers[-1]
    hidden = np.maximum(array(first.weight) @ x + array(first.bias), 0)
    return array(last.weight) @ hidden + array(last.bias)


def on_pair(pair, z_i, z_j):
    joined = np.hstack([array(pair.receiver.weight), array(pair.sender.weight)])
    hidden = np.maximum(joined @ np.concatenate([z_i, z_j]) + array(pair.receiver.bias), 0)
    return array(pair.out[-1].weight) @ hidden + array(pair.out[-1].bias)


def test_time_encoding_alternates_sines_and_cosines():
    expected = [math.sin(3), math.cos(3), math.sin(0.03), math.cos(0.03)]
    assert_allclose(time_encoding(torch.tensor(3.0), 4), expected, rtol=1e-6)


def test_attention_gathers_from_neighbours_now_and_from_itself_a_step_before():
    layer, h, weight = SpatioTemporalAttention(4), torch.randn(3, 2, 4), torch.rand(3, 2, 3)
    weight[..., 0] = weight[2, :, 2] = 0
    q, k, v = (array(part.weight) for part in (layer.query, layer.key, layer.value))
    found = array(layer(h, NEIGHBOURS, weight))
    h = array(h)
    for i in range(3):
        for t in range(2):
            senders = [(float(weight[i, t, s]), h[NEIGHBOURS[i, s], t], 0) for s in range(3)]
            senders += [(1, h[i, t - 1], -1)] if t else []
            total = np.zeros(4)
            for w, sender, gap in senders:
                hat = sender + encoding(gap, 4)
                total += w * ((k @ hat) @ (q @ h[i, t]) / 2) * (v @ hat)
            assert_allclose(found[i, t], h[i, t] + np.maximum(total, 0), atol=1e-5)


def test_a_sequence_is_summarised_by_attention_on_its_mean():
    encoder, h = Encoder(2, 4, 3), torch.randn(1, 5, 4)
    hats = [array(h)[0, t] + encoding(t, 4) for t in range(5)]
    a = np.tanh(array(encoder.summary.weight) @ (sum(hats) / 5))
    assert_allclose(array(encoder.sequence(h))[0], sum((a @ x) * x for x in hats) / 5, atol=1e-5)


def test_fusing_weighs_the_policies_in_force_by_attention():
    fusing, dose, age = TreatmentFusing(3, 2), [1.0, 0.0, 1.0], [4, 9, 0]
    each = [
        array(fusing.contraction).T @ (dose[k] * np.eye(3)[k] + encoding(age[k], 3) * dose[k])
        for k in range(3)
    ]
    m = np.tanh(array(fusing.mixture.weight) @ (sum(each) / 3))
    found = fusing(torch.tensor([dose]), torch.tensor([age]))
    assert_allclose(array(found)[0], sum((m @ o) * o for o in each) / 3, atol=1e-5)


def test_fusing_tells_policies_and_their_ages_apart_and_is_zero_without_any():
    dose = torch.tensor([[1.0, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 0]])
    first, second, older, none = TreatmentFusing(3, 5)(
        dose, (dose * torch.tensor([[0], [0], [9], [0]])).long()
    )
    assert not torch.allclose(first, second)
    assert not torch.allclose(first, older)
    assert not none.any()


@pytest.mark.parametrize(
    ("activation", "own_share", "sigma"),
    [("tanh", 0, np.tanh), ("gelu", 0.9, lambda x: x * ndtr(x))],
)
def test_nodes_and_edges_move_as_equation_6_says(activation, own_share, sigma):
    config = Config(latent=4, treatment=2, activation=activation, own_share=own_share)
    ode, state = GraphOde(config), torch.randn(3, 4, 4)
    first, fused = torch.randn(3, 4), torch.randn(3, 2)
    found = array(ode.slope(first, fused, NEIGHBOURS, USED, torch.tensor(0), state))
    z, edges = array(state)[:, 0], array(state)[:, 1:]
    for i in range(3):
        slots = np.flatnonzero(USED[i])
        value = {s: math.log1p(math.exp(two_layers(ode.edge_value, edges[i, s])[0])) for s in slots}
        gathered = np.zeros(4)
        for s in slots:
            j = NEIGHBOURS[i, s]
            merged = array(ode.merge.weight) @ np.concatenate([z[j], array(fused)[j]])
            share = (1 - own_share) * value[s] / sum(value.values()) + own_share * (s == 0)
            gathered += share * merged
            moved = on_pair(ode.from_nodes, z[i], z[j]) + two_layers(ode.from_self, edges[i, s])
            assert_allclose(found[i, 1 + s], moved, atol=1e-5)
        assert_allclose(found[i, 0], sigma(gathered) - z[i] + array(first)[i], atol=1e-5)


@pytest.mark.parametrize(
    ("changes", "tolerance"),
    [
        ({}, 1e-4),
        ({"solver": "midpoint", "time_unit": 2, "activation": "tanh", "own_share": 0}, 0.05),
    ],
)
def test_one_step_an_interval_stays_near_a_fine_solve(changes, tolerance):
    ode = GraphOde(Config(latent=4, treatment=2, substeps=1, **changes)).eval()
    inputs = (torch.randn(3, 4), torch.randn(3, 8, 2), NEIGHBOURS, USED)
    coarse = ode(*inputs)
    ode.config = replace(ode.config, solver="rk4", substeps=20)
    assert_allclose(array(coarse), array(ode(*inputs)), atol=tolerance)


def test_gradient_reversal_keeps_the_value_and_turns_the_gradient():
    x = torch.tensor([2.0, -3.0], requires_grad=True)
    (reverse_gradient(x) ** 2).sum().backward()
    assert torch.equal(reverse_gradient(x), x)
    assert x.grad.tolist() == [-4, 6]


def test_the_kl_term_is_the_divergence_from_a_standard_normal():
    mean, sd = torch.randn(5, 3), torch.rand(5, 3) + 0.1
    expected = reference_kl(Normal(mean, sd), Normal(0, 1)).sum(-1).mean()
    assert_allclose(kl_divergence(mean, sd), expected, rtol=1e-5)
