"""The configuration of TCFimt. The paper prints none of these values."""

from dataclasses import dataclass, replace

from model.core.spec import Spec


@dataclass(frozen=True)
class Config:
    """The defaults suit daily counts. A period is one step of the recurrent networks."""

    periods_seen: int = 5
    periods_ahead: int = 6
    lags: tuple[int, ...] = (1, 6, 11, 17, 29)
    """In steps. A policy's features are its mean level from each of these to the next."""
    pulses: bool = False
    """Treatments that last a day or so recur often enough to show each region's own response."""
    width: int = 24
    growth_unit: float = 0.3
    """The growth in a period that a head's output of one stands for."""
    variety: float = 0.3
    """How freely effects vary with the representation."""
    encoder_weight: float = 1
    """Of the encoder's one-step loss, against the decoder's."""
    balance_weight: float = 0.1
    contrast_weight: float = 0.1
    temperature: float = 0.1
    members: int = 5
    steps: int = 300
    learning_rate: float = 0.01
    weight_decay: float = 0.1
    nodes: int = 200


def config_of(spec: Spec) -> Config:
    config = Config()
    if spec.step != "day":
        config = replace(config, lags=(1, 2, 3, 5))
    elif spec.period == 1:
        config = Config(
            periods_seen=24,
            lags=(1, 2, 3, 4, 5, 6, 8),
            pulses=True,
            width=32,
            growth_unit=1,
            variety=1,
            encoder_weight=10,
            members=2,
            steps=900,
            weight_decay=0.01,
            nodes=128,
        )
    if spec.quick:
        config = replace(config, members=2, steps=8, nodes=60, learning_rate=0.03)
    return replace(config, **spec.changes)  # type: ignore[arg-type]
