"""From chains to the draws that a model keeps."""

import numpy as np
import torch
from jaxtyping import Bool, Float

from model.core.axes import Calendar
from model.effects.contagion.fitting.posterior import Draws
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import beliefs_of
from model.effects.contagion.mechanism.modifier import MEMBERS
from model.effects.inference.chains import representative

SHARED_DOUBT, POLICY_DOUBT = 0.05, 0.03
"""Relative error from the model's form, in all effects together and in each policy's. These give
intervals their coverage on simulated worlds."""
WANING_DOUBT, DEPLETION_DOUBT = 0.5, 0.2
"""The same for waning and for depletion."""
SELF_CORRECTION = (0, 1.4)
"""The range of factors on reversion. The record shows that high levels tend to fall, but not
whether they would have without the rules that went unrecorded."""
MOST_REPORTED = 0.8
"""Of infections. So reported outcomes use up the susceptible at least this fast."""
HORIZONS = (12, 50)
"""Days after a switch at which the kept draws match the chains: early, and once it has built up."""


def completed(
    raw: Draws,
    mechanism: Mechanism,
    paired: np.ndarray,
    extra_powers: list[float],
    counts_people: bool,
    rng: np.random.Generator,
) -> Draws:
    """The coefficients that a model stores, with the doubt about its form."""
    draws, signs, values = dict(raw), mechanism.spec.signs, mechanism.primary.values
    growth, one = raw["growth"], raw["gain"].shape

    def doubt(sd: float, shape: tuple[int, ...] = one) -> np.ndarray:
        return np.exp(rng.normal(0, sd, shape))

    for place, extra in enumerate(extra_powers, 1):
        added = extra + raw[f"{place}.power"]
        draws[f"{place}.following"] = raw[f"{place}.following"] + added
        # A step in reports passes on only as far as the record shows that it does.
        draws[f"{place}.level"] = raw[f"{place}.level"] - added * raw["level"]
    products = growth[..., mechanism.pairs.numpy()].prod(-1) * paired
    draws["pairs"] = raw["pairs"] + raw["curvature"] * products
    draws["level"] = raw["level"] - raw["delay"] * growth * (signs == 0)
    draws["fatigue"] = np.where(signs * (growth + raw["fatigue"]) < 0, -growth, raw["fatigue"])
    draws["shared"] = raw["gain"] * growth
    together = doubt(SHARED_DOUBT)
    each = together * doubt(POLICY_DOUBT, growth.shape)
    draws |= {name: draws[name] * each for name in ("growth", "level", "fatigue", "shared")}
    draws["pairs"] *= together
    member = rng.integers(MEMBERS, size=(*one, 1)) == np.arange(MEMBERS)
    draws["modified"] = (raw["modified"][..., None] * member).reshape(*one[:-1], -1)

    mixing = beliefs_of(mechanism.spec)["mixing"]
    most_imports = max(1, mixing.median * mixing.most / float(values["mixing"]))
    least_depletion = float(values["rate"] * values["typical_rate"]) / MOST_REPORTED * counts_people
    return draws | {
        "imports": np.minimum(np.exp(raw["imports"]), most_imports),
        "waning": doubt(WANING_DOUBT),
        "depletion": np.maximum(raw["depletion"] * doubt(DEPLETION_DOUBT), least_depletion),
        "reversion": raw["reversion"] * rng.uniform(*SELF_CORRECTION, one),
    }


def usual_effects(
    draws: Draws, mechanism: Mechanism, calendar: Calendar
) -> Float[np.ndarray, "*draw effect"]:
    """Rough effects of each policy and of all, after some weeks, in its usual company."""
    on = (calendar != 0).reshape(-1, calendar.shape[-1]).astype(np.float32)
    company = on.T @ on / np.maximum(on.sum(0), 1)[:, None]
    alone, (left, right) = np.eye(len(company)), mechanism.pairs.numpy().T
    paired = alone[left] * company[left, right, None] + alone[right] * company[right, left, None]
    # Over such horizons, fatigue has reached about this much of a dose.
    rate = draws["growth"] + 0.4 * draws["fatigue"] + draws["pairs"] @ paired
    early, late = (
        (days * rate + draws["level"])
        * np.exp(-(draws["reversion"] + draws["depletion"] * days / 2) * days / 2)
        for days in HORIZONS
    )
    later = [
        late * draws[f"{place}.following"] + HORIZONS[1] * draws[f"{place}.growth"]
        for place in range(1, len(mechanism.spec.outcomes))
    ]
    everything = [x.sum(-1, keepdims=True) for x in (early, rate + draws["shared"])]
    return np.concatenate([early, late, *later, *everything], -1)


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
