"""How a tumour grows and shrinks from one day to the next."""

import numpy as np
from jaxtyping import Float

from model.simulators.tumour.patients import Patients, PerRegion

DEATH_VOLUME = np.pi * 13**3 / 6
"""In cm³: a diameter of 13 cm."""
_CAPACITY = np.pi * 30**3 / 6
_CHEMO_DOSE = 5.0
_RADIO_DOSE = 2.0
NOISE_SD = 0.01

Given = Float[np.ndarray, "region policy"]


def concentration_after(before: PerRegion, given: Given) -> PerRegion:
    return np.asarray(before / 2 + _CHEMO_DOSE * given[:, 0])


def drivers(
    volume: PerRegion, concentration: PerRegion, given: Given
) -> Float[np.ndarray, "region 3"]:
    """What a patient's three parameters multiply, to give the day's relative change."""
    room, dose = np.log(_CAPACITY / np.where(volume > 0, volume, 1)), _RADIO_DOSE * given[:, 1]
    return np.stack([room, -concentration, -dose - dose**2 / 10], axis=-1)


class Growth:
    """One run, a day at a time. Runs that are given the same stream share their noise."""

    def __init__(self, patients: Patients, noise: np.random.Generator) -> None:
        self._patients, self._noise = patients, noise
        self.volume: PerRegion = patients.first_volume
        self._concentration = np.zeros_like(self.volume)
        self._degree = np.bincount(patients.flows.destination, minlength=len(self.volume))

    def advance(self, given: Given) -> PerRegion:
        """Give today's chemotherapy and radiotherapy, and return tomorrow's volume."""
        patients, volume = self._patients, self.volume
        self._concentration = concentration_after(self._concentration, given)
        rate = np.vecdot(patients.parameters, drivers(volume, self._concentration, given))
        rate += self._noise.normal(0, NOISE_SD, len(volume))
        dose = _RADIO_DOSE * given[:, 1]
        spill = 0.01 * self._concentration + 0.01 * (dose + dose**2) + 0.001 * volume
        received = np.bincount(
            patients.flows.destination, spill[patients.flows.origin], len(volume)
        )
        self.volume = np.maximum(0, volume * (1 + rate) + received / np.maximum(1, self._degree))
        return np.asarray(self.volume)
