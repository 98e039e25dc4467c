"""A trained model as the rest of the product sees it."""

from dataclasses import dataclass

from model.forecaster import Forecaster
from model.learning.card import Card


@dataclass(frozen=True, eq=False)
class Trained:
    forecaster: Forecaster
    card: Card
