"""Checkpoints of formats 1 and 2, put into today's form. They stay the same models."""

from typing import Any

import torch
from torch import Tensor

Tensors = dict[str, Tensor]

_UNSAID_IN_FORMAT_1 = {"softened": False, "activation": "tanh", "own_share": 0}
"""What every CAG-ODE had before these became part of its configuration."""

_HYPERPARAMETERS = (
    "lag_days lag_shape fatigue_days rate mixing seeding openness waning_days report scatter "
    "counting shock chance fast fast_days slow slow_days steady common common_days common_report "
    "growth_size level_size fatigue_size pairs_size random_effects"
)
"""In the order in which those formats held them, as distances of the log from a centre."""
_BY_POLICY = ("lag_days", "lag_shape", "random_effects")
_DEPLETION_DAYS = 30
"""Those formats counted depletion in so many days at the typical level."""


def migrated_spec(spec: dict[str, Any], format: int) -> dict[str, Any]:
    unsaid = _UNSAID_IN_FORMAT_1 if format == 1 and spec["method"] != "tcfimt" else {}
    return spec | {
        "outcome_types": [{"name": name} for name in spec["outcomes"]],
        "step": {1: "day", 7: "week"}[spec["step_days"]],
        "doubts_gaps": False,
        "changes": spec["changes"] | unsaid,
    }


def migrated_tensors(old: Tensors, untrained: Tensors) -> Tensors:
    """What those formats lacked keeps its untrained value, with which it has no effect."""
    new = {name: tensor for name, tensor in untrained.items() if name.startswith("effects.")}
    for name, tensor in old.items():
        if not name.startswith("response."):
            new[f"baseline.{name.replace('spread.', 'error.')}"] = tensor
    if "response.pairs" in old:
        response = {name.removeprefix("response."): tensor for name, tensor in old.items()}
        new |= {
            f"effects.mechanism.{name}": tensor for name, tensor in _mechanism(response).items()
        }
    return new


def _mechanism(old: Tensors) -> Tensors:
    policies, others = old["outcomes.0.own"].shape[1], old["others"][:, :, None]
    terms = old["coefficients"].tensor_split([policies, 2 * policies, 3 * policies])
    primary = dict(zip(("growth", "level", "fatigue", "pairs"), terms, strict=True)) | {
        "drift": others[0, 0],
        "depletion": others[0, 1] / _DEPLETION_DAYS,
        "reversion": others[0, 2],
        "imports": old["imports"][None],
        "waning": old["waning"][None],
    }
    draws = {"primary": primary} | {
        f"followers.{place}": {
            "growth": both[:policies],
            "level": both[policies:],
            "following": rest[1],
        }
        for place, (both, rest) in enumerate(zip(old["direct"], others[1:], strict=True))
    }
    new = {f"observed.{name}": primary[name].mean() for name in ("depletion", "reversion")}
    new["pairs"] = old["pairs"]
    for place, (outcome, blocks) in enumerate(draws.items()):
        centre, shared, own = (old[f"outcomes.{place}.{n}"] for n in ("centre", "shared", "own"))
        values = dict(
            zip(_HYPERPARAMETERS.split(), (centre + shared.clamp(-14, 8)).exp(), strict=True)
        )
        values["rate"] = 0.9 * torch.tanh(values["rate"] / 0.9)
        # Neighbours shared no noise. A value must be positive, for a warm start to take its log.
        values["local"] = torch.full_like(values["rate"], 1e-6)
        for name, factor in zip(_BY_POLICY, own.clamp(-8, 8).exp(), strict=True):
            values[f"policy_{name}"] = values[name] * factor
        units = {name: old[f"outcomes.{place}.{name}"] for name in ("typical", "typical_rate")}
        for part, named in {"hyperparameters": values, "units": units, "draws": blocks}.items():
            new |= {f"{outcome}.{part}.{name}": tensor for name, tensor in named.items()}
    return new
