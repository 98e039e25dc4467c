"""The two configurations of CAG-ODE."""

from dataclasses import dataclass, replace

from model.core.graph import STRONGEST
from model.core.grid import days_solved
from model.core.spec import Spec


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's (section 5.1.3 and appendices C and E) or, where it is silent,
    what learned effects best. Times are in steps."""

    history: int = 7
    horizon: int = 21
    strongest: int | None = None
    softened: bool = True
    """Whether z-scores pass through asinh, since equations 2 and 3 take high powers of them."""
    encoder_width: int = 64
    latent: int = 20
    treatment: int = 5
    attention: bool = True
    treatments: bool = True
    """Without them this is CG-ODE."""
    activation: str = "gelu"
    """Equation 6's."""
    own_share: float = 0.9
    """Of a node's edge weights, the share that is fixed on its edge to itself. The paper's flows
    include those within a region. Without it, a treatment hardly reaches its own region."""
    solver: str = "rk4"
    substeps: int = 5
    interval: int = 1
    """Steps between the states that are decoded."""
    time_unit: int = 4
    """Steps in one unit of the ODE's time."""
    outcome_weight: float = 2500
    """The paper prints none. This is the authors' code's, without which balancing hides effects."""
    edge_weight: float = 0.5
    treatment_weight: float = 10
    interference_weight: float = 10
    kl_weight: float = 1
    members: int = 1
    steps: int = 800
    learning_rate: float = 0.005
    nodes: int = 120
    stride: int = 3


def config_of(spec: Spec) -> Config:
    if spec.method == "cagode-paper":
        config = Config() if spec.step == "day" else Config(history=4, horizon=4, stride=1)
        quick = replace(config, steps=6, substeps=1, horizon=min(7, config.horizon), nodes=60)
    else:
        # This configuration always works in days.
        slow = spec.period_days > 1
        config = Config(
            history=28 if slow else 8,
            horizon=28 if slow else 14,
            strongest=STRONGEST,
            encoder_width=32,
            latent=12,
            activation="tanh",
            own_share=0,
            solver="midpoint",
            substeps=1,
            interval=7 if slow else 2,
            time_unit=14 if slow else 4,
            outcome_weight=1,
            edge_weight=0.05,
            treatment_weight=0.002,
            interference_weight=0.002,
            kl_weight=0.0002,
            members=3,
            steps=60,
            learning_rate=0.003,
            nodes=250 if slow else 400,
            stride=days_solved(spec.step),
        )
        quick = replace(config, steps=6, members=1, nodes=100)
    return replace(quick if spec.quick else config, **spec.changes)  # type: ignore[arg-type]
