"""A curve's terms one step at a time, for doses that are decided as a scenario goes."""

import numpy as np
from jaxtyping import Float

from model.effects.persistence.curves import Basis, Extreme


class Doses:
    """One exposure, from a past that all draws share."""

    def __init__(
        self, basis: Basis, past: Float[np.ndarray, "region step"], steps: int, draws: int
    ) -> None:
        self._basis, self._taken = basis, 0
        ways: list[np.ufunc] = [np.minimum, np.maximum]
        self._past = {way: way.accumulate(past.T[::-1]) for way in ways}
        # Row k has the extreme from the k-th decided step until now.
        self._since = {way: np.empty((steps, len(past), draws), np.float32) for way in ways}

    def advance(
        self, dose: Float[np.ndarray, "region draw"]
    ) -> Float[np.ndarray, "region draw term"]:
        now = self._taken
        self._taken += 1

        def extreme(way: np.ufunc) -> Extreme:
            since, past = self._since[way], self._past[way]
            since[now] = dose
            way(since[:now], dose, out=since[:now])

            def over(lag: int) -> np.ndarray:
                if lag <= now:
                    return np.asarray(since[now - lag])
                return np.asarray(way(since[0], past[min(lag - now, len(past)) - 1, :, None]))

            return over

        return self._basis.terms(dose, extreme(np.minimum), extreme(np.maximum))
