"""From chains to the draws that a model keeps."""

import numpy as np
import torch
from jaxtyping import Bool, Float

from model.core.axes import Calendar
from model.effects.contagion.fitting.posterior import Draws
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import BELIEFS, beliefs_of
from model.effects.contagion.mechanism.modifier import MEMBERS
from model.effects.inference.chains import representative

SHARED_DOUBT, POLICY_DOUBT = 0.06, 0.03
"""Relative error from the model's form, in all effects together and in each policy's. These give
intervals their coverage on simulated worlds."""
WANING_DOUBT, DEPLETION_DOUBT = 0.5, 0.2
"""The same for waning and for depletion."""
SELF_CORRECTION = (-0.1, 1.3)
"""The range of factors on reversion, of which those under zero mean none. The record shows that
high levels tend to fall, but not whether they would if a policy had raised them."""
SPLIT_DOUBT = 0.8
"""Policies differ from each other by about this share of their mean effect."""
MISTAKEN_MIXING = 0.3
"""Shocks that neighbours share, on a finer scale than the patterns of the noise, pass for up to
this much mixing for each unit of their size. It was measured on worlds where little travels."""
REPORTED = (0.1, 0.4)
"""The range of the share of infections that are reported, where the record implies even less."""
MOST_REPORTED = 0.8
"""Of infections. So reported outcomes use up the susceptible at least this fast."""
HORIZONS, LATER_HORIZONS = (12, 50), (6, 40)
"""Days after a switch at which the kept draws match the chains: early, and once it has built up.
A later outcome has had fewer days to respond."""


def completed(
    raw: Draws,
    mechanism: Mechanism,
    paired: np.ndarray,
    synchrony: Float[np.ndarray, " policy"],
    counts_people: bool,
    rng: np.random.Generator,
) -> Draws:
    """The coefficients that a model stores, with the doubt about its form."""
    draws, signs = dict(raw), mechanism.spec.signs
    growth, one = raw["growth"], raw["gain"].shape

    def doubt(sd: float, shape: tuple[int, ...] = one) -> np.ndarray:
        return np.exp(rng.normal(0, sd, shape))

    products = growth[..., mechanism.pairs.numpy()].prod(-1) * paired
    draws["pairs"] = raw["pairs"] + raw["curvature"] * products
    draws["level"] = raw["level"] - (raw["delay"] + raw["own_delay"]) * growth * (signs == 0)
    draws["fatigue"] = np.where(signs * (growth + raw["fatigue"]) < 0, -growth, raw["fatigue"])
    draws["shared"] = _shared(growth, raw["gain"], synchrony > 0, signs, rng)
    together = doubt(SHARED_DOUBT)
    each = together * doubt(POLICY_DOUBT, growth.shape)
    draws |= {name: draws[name] * each for name in ("growth", "level", "fatigue", "shared")}
    draws["pairs"] *= together
    member = rng.integers(MEMBERS, size=(*one, 1)) == np.arange(MEMBERS)
    draws["modified"] = (raw["modified"][..., None] * member).reshape(*one[:-1], -1)

    return draws | _feedback(raw, mechanism, counts_people, rng)


def _shared(
    growth: np.ndarray,
    gain: np.ndarray,
    synchronised: np.ndarray,
    signs: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Unreliable dates blur which of the policies did it even more than how much they did."""
    if not synchronised.any():
        return np.zeros_like(growth)
    typical = np.abs(((1 + gain) * growth)[..., synchronised].mean(-1, keepdims=True))
    split = rng.normal(0, SPLIT_DOUBT * typical * np.sqrt(gain / (1 + gain)), growth.shape)
    split = (split - split[..., synchronised].mean(-1, keepdims=True)) * (signs == 0)
    return np.asarray((gain * growth + split) * synchronised)


def _feedback(
    raw: Draws, mechanism: Mechanism, counts_people: bool, rng: np.random.Generator
) -> Draws:
    values = {name: float(x) for name, x in mechanism.primary.values.items() if not x.dim()}
    one, belief = raw["gain"].shape, beliefs_of(mechanism.spec)["mixing"]
    # Small imports act in proportion, and large ones by their log.
    mixing = values["mixing"] * np.where(
        raw["imports"] < 0, 1 + raw["imports"], np.exp(raw["imports"])
    )
    mixing -= rng.uniform(0, 1, one) * mixing.clip(0, MISTAKEN_MIXING * values["local"])
    mixing = mixing.clip(values["mixing"] / 100, belief.median * belief.most)

    trust = (
        rng.uniform(*SELF_CORRECTION, one).clip(0)
        if mechanism.spec.period_days > 1
        else np.ones(one)
    )
    depletion = raw["depletion"] * np.exp(rng.normal(0, DEPLETION_DOUBT, one))
    waning = np.exp(rng.normal(0, WANING_DOUBT, one))
    if counts_people:
        all_reported = values["rate"] * values["typical_rate"]
        immunity = all_reported / np.exp(rng.uniform(np.log(REPORTED[0]), np.log(REPORTED[1]), one))
        # What immunity cannot account for is people's own caution, and is doubted as reversion is.
        kept = np.minimum(
            1, (immunity + trust * (depletion - immunity).clip(0)) / depletion.clip(1e-30)
        )
        lasting = np.minimum(1, values["waning_days"] / BELIEFS["waning_days"].median)
        waning *= lasting ** (1 - kept)
        depletion = np.maximum(depletion * kept, all_reported / MOST_REPORTED)
    return {
        "imports": mixing / values["mixing"],
        "waning": waning,
        "depletion": depletion,
        "reversion": raw["reversion"] * trust,
    }


def usual_effects(
    draws: Draws, mechanism: Mechanism, calendar: Calendar, synchrony: Float[np.ndarray, " policy"]
) -> Float[np.ndarray, "*draw effect"]:
    """Rough effects of each policy and of all, after some weeks, in its usual company."""
    on = (calendar != 0).reshape(-1, calendar.shape[-1]).astype(np.float32)
    company = on.T @ on / np.maximum(on.sum(0), 1)[:, None]
    alone, (left, right) = np.eye(len(company)), mechanism.pairs.numpy().T
    paired = alone[left] * company[left, right, None] + alone[right] * company[right, left, None]
    # Over such horizons, fatigue has reached about this much of a dose.
    rate = draws["growth"] + 0.4 * draws["fatigue"] + draws["pairs"] @ paired
    rate += draws["shared"] * synchrony

    def after(days: int) -> np.ndarray:
        feedback = draws["reversion"] + draws["depletion"] * days / 2
        return np.asarray((days * rate + draws["level"]) * np.exp(-feedback * days / 2))

    primary = [after(days) for days in HORIZONS]
    later = [
        after(days) * draws[f"{n}.following"] + days * draws[f"{n}.growth"] + draws[f"{n}.level"]
        for n in range(1, len(mechanism.spec.outcomes))
        for days in LATER_HORIZONS
    ]
    return np.concatenate([*primary, *later, *(x.sum(-1, keepdims=True) for x in primary)], -1)


def keep(
    mechanism: Mechanism, draws: Draws, summaries: np.ndarray, credited: Bool[np.ndarray, " chain"]
) -> None:
    """As many from each reading's chains, chosen so that `summaries` keep their quantiles."""
    readings, count = np.unique(credited), mechanism.spec.draws
    chain, place = np.zeros((2, count), int)
    for first, reading in enumerate(readings):
        chains, mine = np.flatnonzero(credited == reading), slice(first, None, len(readings))
        rows = representative(summaries[chains].reshape(-1, summaries.shape[2]), len(chain[mine]))
        chain[mine], place[mine] = chains[rows // summaries.shape[1]], rows % summaries.shape[1]
    mechanism.credited.copy_(torch.from_numpy(credited[chain]))
    for number, fitted in enumerate([mechanism.primary, *mechanism.later]):
        for name, stored in fitted.draws.as_dict().items():
            kept = draws[f"{number}.{name}" if number else name][chain, place]
            stored.copy_(torch.from_numpy(kept.T))
