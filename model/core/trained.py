"""A trained model as the rest of the product sees it."""

from dataclasses import dataclass

from model.core.card import Card
from model.core.forecaster import Forecaster


@dataclass(frozen=True, eq=False)
class Trained:
    forecaster: Forecaster
    card: Card
