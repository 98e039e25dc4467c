"""The joint posterior of all outcomes' coefficients."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from jaxtyping import Float

from model.core.outcome import epidemic_stage
from model.effects.contagion.fitting.design import Columns, Design
from model.effects.contagion.fitting.likelihood import TAIL, Likelihood
from model.effects.contagion.fitting.readings import NOISE_FACTORS, Readings
from model.effects.contagion.fitting.regressions import Follower, Primary
from model.effects.contagion.mechanism.hyperparameters import outcome_kernel, policy_kernels
from model.effects.contagion.mechanism.lags import lagged
from model.effects.contagion.mechanism.terms import FATIGUE, GROWTH, PAIRS, SHARED
from model.effects.inference.gibbs import Sampler
from model.effects.inference.prior import Prior, layout

CHAINS = 8
"""Four for each reading, which is the usual number for R-hat."""
FOLLOWS = 0.25
"""A later outcome that follows the primary one to this power or more is taken to come from it."""

Draws = dict[str, Float[np.ndarray, "*draw coefficient"]]
"""By name. A later outcome's blocks have its position before their name, as in `1.level`."""


def _linearised(primary: Primary, paired: np.ndarray, design: Design, columns: Columns) -> Columns:
    """The remaining terms, and the mean's derivatives by what the search held fixed."""
    values, growth = primary.fitted.values, primary.estimate["growth"]
    more = design.terms([PAIRS, SHARED], policy_kernels(values), values["fatigue_days"])
    products = growth[primary.mechanism.pairs].prod(1) * torch.from_numpy(paired)
    return more | {
        # Growth that starts a day later leaves the level lower by one day's growth.
        "delay": -columns["level"] @ growth[:, None],
        # Growth is convex in log transmission, so any two effects interact by this times both.
        "curvature": more["pairs"] @ products[:, None],
    }


def shortfall(follower: Follower, name: str) -> Prior:
    """By how much less than in proportion an outcome seems to follow the primary one, and how much
    of that is expected to be real. Noise in the primary outcome's reports, as from testing,
    weakens the fitted power, but a policy that halves infections halves what comes of them."""
    power = float(follower.estimate["following"])
    if epidemic_stage(name) and epidemic_stage(follower.mechanism.spec.outcomes[0]) == 0:
        return Prior("normal", np.array([1, 0.15]) * max(0, 1 - power))
    return Prior("normal", np.array([0.5, 0.3]) * max(0, 1 - power) * (power > FOLLOWS))


def _passed_on(follower: Follower, extra: float, design: Design, columns: Columns) -> Columns:
    """The primary outcome's terms, as far as a later outcome shows them beyond what it follows."""
    values = follower.primary.fitted.values
    kernels = lagged(outcome_kernel(follower.fitted.values), policy_kernels(values).T).T
    terms = design.terms([GROWTH, FATIGUE, SHARED], kernels, values["fatigue_days"])
    driven = terms["growth"] @ follower.primary.estimate["growth"][:, None]
    return {f"primary {name}": extra * column for name, column in terms.items()} | {"power": driven}


class Posterior:
    def __init__(
        self,
        primary: Primary,
        followers: list[Follower],
        paired: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """`paired` flags the pairs that are in the model."""
        spec = primary.mechanism.spec
        # In an epidemic the curvature is at most the generation time; doses can bend either way.
        curvature = (4.0, 1) if spec.period_days > 1 else (1.0, 0)
        priors = primary.priors() | {
            "pairs": Prior(PAIRS.family, PAIRS.scale * paired),
            "delay": Prior.single("normal", 3),
            "imports": Prior.single("normal", 1),
            "curvature": Prior.single("normal", *curvature),
        }
        likelihoods = {"": primary.likelihood(partial(_linearised, primary, paired))}
        self.extra_powers = []
        """For each later outcome: what is added to the power that it was seen to follow by."""
        for place, follower in enumerate(followers, 1):
            extra, doubt = shortfall(follower, spec.outcomes[place]).scale
            own = follower.priors() | {"power": Prior.single("normal", doubt)}
            priors |= {f"{place}.{name}": prior for name, prior in own.items()}
            likelihoods[f"{place}."] = follower.likelihood(partial(_passed_on, follower, extra))
            self.extra_powers.append(extra)

        synchronised = primary.sources.treatments.synchronised.any()
        self.credited = (np.arange(CHAINS) % 2 == 1) & synchronised
        self._places = layout({name: len(prior.scale) for name, prior in priors.items()})
        factors = NOISE_FACTORS if synchronised else NOISE_FACTORS[-1:]
        parts = [self._joint(*item, factors) for item in likelihoods.items()]
        grams, volumes = (np.sum(part, 0) for part in zip(*parts, strict=True))
        sampler = Sampler(list(priors.values()), CHAINS, rng)
        self._readings = Readings(sampler.reduced(grams), volumes, self.credited, rng)
        self._chains: Iterator[np.ndarray] = sampler.run(self._readings)

    def _joint(
        self, prefix: str, likelihood: Likelihood, factors: tuple[float, ...]
    ) -> tuple[np.ndarray, np.ndarray]:
        """An outcome's grams on the coefficients of all, as `Readings` takes them."""
        # Reweighting overstates what Student's t knows by this factor.
        likelihood.weights = [w * ((TAIL + 1) / (TAIL + 3)) ** 0.5 for w in likelihood.weights]
        grams, volumes = (part.numpy() for part in likelihood.grams(factors))
        size = max(place.stop for place in self._places.values())
        plain, gained = np.zeros((2, likelihood.width, size + 1))
        plain[-1, -1] = 1
        for name, place in likelihood.places.items():
            name = name.removeprefix("primary ") if " " in name else prefix + name
            part, name = (gained, "growth") if name == "shared" else (plain, name)
            part[place, self._places[name]] = np.eye(place.stop - place.start)
        mixed = plain.T @ grams @ gained
        powers = [plain.T @ grams @ plain, mixed + mixed.mT, gained.T @ grams @ gained]
        return np.stack(powers, 1), volumes

    def draw(self, count: int, tick: Callable[[], None]) -> Draws:
        """The next so many of each chain, as [chain, draw, coefficient]."""
        rows, gains = [], []
        for _ in range(count):
            tick()
            rows.append(next(self._chains))
            gains.append(self._readings.gain)
        whole, gain = np.stack(rows, 1), np.stack(gains, 1)[..., None]
        return {name: whole[..., place] for name, place in self._places.items()} | {"gain": gain}
