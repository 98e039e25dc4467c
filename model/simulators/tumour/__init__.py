"""Lung tumours under chemotherapy and radiotherapy, with one region or several in a patient."""

from model.simulators.tumour.cohort import Cohort, simulate
from model.simulators.tumour.growth import DEATH_VOLUME
from model.simulators.tumour.spec import CohortSpec

__all__ = ["DEATH_VOLUME", "Cohort", "CohortSpec", "simulate"]
