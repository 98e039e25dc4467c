"""Training for a benchmark."""

from model.compute.run import Run
from model.core.options import TrainingOptions
from model.core.panel import Panel
from model.core.spec import DRAWS
from model.core.trained import Trained
from model.evaluation.grades import policy_cards
from model.methods.base import Method
from model.methods.cagode import Responsive
from model.methods.registry import build
from model.training.evaluate import placebo_checks
from model.training.plan import spec_of
from model.training.train import SHUFFLES, train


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


def responding(panel: Panel, draws: int = DRAWS, **options: object) -> Method:
    """`cagode` with its response fitted and its networks untrained: enough for looking back."""
    spec = spec_of(panel, TrainingOptions.model_validate(options))
    method = build(spec.model_copy(update={"draws": draws, "changes": {"members": 1}}))
    assert isinstance(method, Responsive)
    method.fit_response(panel, Run())
    return method


def with_card(panel: Panel, method: str, changes: dict[str, float]) -> Trained:
    """As `fitted`. With `changes`, only the policies on the card are the forecaster's own."""
    if not changes:
        return train(panel, TrainingOptions.model_validate({"method": method}))
    forecaster = fitted(panel, method, changes)
    policies = policy_cards(forecaster, panel, placebo_checks(forecaster, panel, SHUFFLES, Run()))
    card = train(panel, TrainingOptions(effort="quick")).card
    return Trained(forecaster, card.model_copy(update={"policies": policies}))
