"""Training for a benchmark."""

from model.data.panel import Panel
from model.learning.options import TrainingOptions
from model.learning.plan import spec_of
from model.learning.run import Run
from model.learning.train import train
from model.methods.base import Method
from model.methods.registry import build


def fitted(panel: Panel, method: str, changes: dict[str, float], **options: object) -> Method:
    """With no `changes` this is the product's own training; with them, one fit and no card."""
    training = TrainingOptions.model_validate({"method": method, **options})
    if not changes:
        forecaster = train(panel, training).forecaster
        assert isinstance(forecaster, Method)
        return forecaster
    forecaster = build(spec_of(panel, training).model_copy(update={"changes": changes}))
    forecaster.fit(panel, Run(), warm=False)
    return forecaster
