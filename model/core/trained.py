"""A trained model as the rest of the product sees it."""

from dataclasses import dataclass
from typing import Generic

from typing_extensions import TypeVar

from model.core.card import Card
from model.core.forecaster import Forecaster

Kind_co = TypeVar("Kind_co", bound=Forecaster, covariant=True, default=Forecaster)


@dataclass(frozen=True, eq=False)
class Trained(Generic[Kind_co]):
    forecaster: Kind_co
    card: Card
