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
from model.effects.contagion.mechanism.terms import FATIGUE, GROWTH, SHARED
from model.effects.inference.gibbs import Sampler
from model.effects.inference.prior import Prior, layout

CHAINS = 8
"""Four for each reading, which is the usual number for R-hat."""
OWN_DELAY_DAYS = 1.0
"""Most policies act when the others do, but one may be obeyed a week early, or late."""
FOLLOWS = 0.25
"""A later outcome that follows the primary one to this power or more is taken to come from it."""

Draws = dict[str, Float[np.ndarray, "*draw coefficient"]]
"""By name. A later outcome's blocks have its position before their name, as in `1.level`."""


def _linearised(primary: Primary, design: Design, columns: Columns) -> Columns:
    """The shared term, and the mean's derivatives by what the search held fixed."""
    values, growth = primary.fitted.values, primary.estimate["growth"]
    more = design.terms([SHARED], policy_kernels(values), values["fatigue_days"])
    products = growth[primary.mechanism.pairs].prod(1) * torch.from_numpy(primary.paired)
    return more | {
        # Growth that starts a day later leaves the level lower by one day's growth.
        "delay": -columns["level"] @ growth[:, None],
        "own_delay": -columns["level"] * growth,
        # Growth is convex in log transmission, so any two effects interact by this times both.
        "curvature": columns["pairs"] @ products[:, None],
    }


def causal_power(follower: Follower, name: str) -> tuple[float, float] | None:
    """The mean and spread of the power to which a policy's effect passes on to a later outcome.

    Noise in the primary outcome's reports, as from testing, weakens the power that the record
    shows. But a policy that halves infections halves what comes of them. None leaves the power to
    the record, for an outcome that may not come of the primary one at all.
    """
    seen = float(follower.estimate["following"])
    if epidemic_stage(name) and epidemic_stage(follower.mechanism.spec.outcomes[0]) == 0:
        return 1, 0.04
    return ((1 + seen) / 2, 0.04 + abs(1 - seen) / 3) if seen > FOLLOWS else None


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
        rng: np.random.Generator,
    ) -> None:
        spec = primary.mechanism.spec
        # In an epidemic the curvature is at most the generation time; doses can bend either way.
        curvature = (4.0, 1) if spec.period_days > 1 else (1.0, 0)
        priors = primary.priors() | {
            "delay": Prior.single("normal", 3),
            "own_delay": Prior("horseshoe", OWN_DELAY_DAYS * primary.free * (spec.period_days > 1)),
            "imports": Prior.single("normal", 1),
            "seeding": Prior.single("normal", 1),
            "curvature": Prior.single("normal", *curvature),
        }
        likelihoods = {"": primary.likelihood(partial(_linearised, primary))}
        self._powers: dict[str, tuple[float, float]] = {}
        """For each later outcome that has a causal power: the one seen, and that one's mean."""
        for place, follower in enumerate(followers, 1):
            seen, causal = (
                float(follower.estimate["following"]),
                causal_power(follower, spec.outcomes[place]),
            )
            mean, sd = causal or (seen, 0)
            own = follower.priors() | {"power": Prior.single("normal", sd)}
            priors |= {f"{place}.{name}": prior for name, prior in own.items()}
            likelihoods[f"{place}."] = follower.likelihood(
                partial(_passed_on, follower, mean - seen)
            )
            if causal:
                self._powers[f"{place}."] = seen, mean

        synchronised = primary.sources.treatments.synchronised
        self.credited = (np.arange(CHAINS) % 2 == 1) & synchronised.any()
        self._places = layout({name: len(prior.scale) for name, prior in priors.items()})
        factors = NOISE_FACTORS if synchronised.any() else (1.0,)
        parts = [self._joint(*item, factors) for item in likelihoods.items()]
        grams, volumes = (np.sum(part, 0) for part in zip(*parts, strict=True))
        sampler = Sampler(list(priors.values()), CHAINS, rng)
        growth = self._places["growth"].start + np.flatnonzero(synchronised)
        gained = np.isin(sampler.used, growth)
        self._readings = Readings(sampler.reduced(grams), volumes, self.credited, gained, rng)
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
        if prefix in self._powers:
            # What policies drove passes on by the causal power, whatever the rest is followed by.
            driven = likelihood.places["power"]
            plain[driven, self._places[f"{prefix}following"]] = -1
            plain[driven, -1] = -self._powers[prefix][0]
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
        draws = {name: whole[..., place] for name, place in self._places.items()}
        for prefix, (_, mean) in self._powers.items():
            seen, power = draws[f"{prefix}following"], mean + draws[f"{prefix}power"]
            # A step in reports passes on only as far as the record shows that it does.
            level = draws[f"{prefix}level"] - (power - seen) * draws["level"]
            draws |= {f"{prefix}following": power, f"{prefix}level": level}
        return draws | {"gain": gain}
