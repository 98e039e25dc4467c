"""An invented country: places, populations and the trips between them."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from jaxtyping import Float

from model.core.panel import Flows
from model.simulators.epidemic.spec import WorldSpec

_PARTNERS = 6
_MOST_ABROAD = 0.3
_TYPICAL_DENSITY = 100
"""About Europe's."""
_STEMS = "Alder Ash Birch Bram Cedar Elm Fern Glen Hazel Holm Lark Marl Oak Rush Stone Thorn"
_ENDINGS = "bury combe dale field ford haven mere moor stead wick"


@dataclass(frozen=True, eq=False)
class Geography:
    codes: tuple[str, ...]
    names: tuple[str, ...]
    lat: Float[np.ndarray, " region"]
    lon: Float[np.ndarray, " region"]
    population: Float[np.ndarray, " region"]
    flows: Flows
    """Trips a day."""
    density: Float[np.ndarray, " region"]
    """People a square kilometre."""

    @property
    def columns(self) -> dict[str, list[str] | list[float]]:
        return {"name": list(self.names), "lat": self.lat.tolist(), "lon": self.lon.tolist()}

    @property
    def urban(self) -> Float[np.ndarray, " region"]:
        """Near one in the denser half of the regions, and near zero in the rest."""
        return np.asarray(1 / (1 + (_TYPICAL_DENSITY / self.density) ** 4))


def draw_geography(spec: WorldSpec) -> Geography:
    rng, count = spec.stream("geography"), spec.regions
    # A jittered grid, since regions tile a country and do not pile up as uniform points would.
    side = int(np.ceil(np.sqrt(count)))
    cells = np.sort(rng.choice(side * side, count, replace=False))
    place = np.stack(np.divmod(cells, side), axis=1) + rng.uniform(0.15, 0.85, (count, 2))
    typical = min(3e6, 2e8 / count)
    population = np.round(typical * np.exp(np.clip(rng.normal(0, 0.9, count), -2.2, 2.2)))
    return Geography(
        codes=tuple(f"R{number + 1:0{max(2, len(str(count)))}}" for number in range(count)),
        names=_names(count, rng),
        lat=np.round(48 - 12 * place[:, 0] / side, 3),
        lon=np.round(-44 + 18 * place[:, 1] / side, 3),
        population=population,
        flows=_gravity_flows(place, population, spec.setting("mixing")),
        density=np.round(_TYPICAL_DENSITY * spec.stream("density").lognormal(0, 1, count), 1),
    )


def _names(count: int, rng: np.random.Generator) -> tuple[str, ...]:
    pool = rng.permutation(["".join(parts) for parts in product(_STEMS.split(), _ENDINGS.split())])
    rounds = (divmod(number, len(pool)) for number in range(count))
    return tuple(f"{pool[item]} {lap + 1}" if lap else str(pool[item]) for lap, item in rounds)


def _gravity_flows(place: np.ndarray, population: np.ndarray, mixing: float) -> Flows:
    """Link each region both ways with those that pull it hardest."""
    count = len(population)
    if count == 1 or mixing == 0:
        return Flows.none()
    north, east = place.T.astype(np.float32)
    closeness = 1 / (0.25 + (north[:, None] - north) ** 2 + (east[:, None] - east) ** 2) ** 1.5
    np.fill_diagonal(closeness, 0)
    partners = min(_PARTNERS, count - 1)
    strongest = np.argpartition(-closeness * population, partners - 1, axis=1)[:, :partners]
    linked = np.zeros((count, count), bool)
    linked[np.arange(count)[:, None], strongest] = True
    destination, origin = np.nonzero(linked | linked.T)
    share = population[origin] * closeness[destination, origin]
    share *= mixing / np.median(np.bincount(destination, share))
    share /= np.maximum(1, np.bincount(destination, share) / _MOST_ABROAD)[destination]
    trips = np.ceil(share * population[destination])
    return Flows(origin, destination, trips[None].astype(np.float32))
