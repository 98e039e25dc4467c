"""Training for a benchmark."""

from model.compute.run import Run
from model.core.options import TrainingOptions
from model.core.panel import Panel
from model.core.spec import DRAWS
from model.core.trained import Trained
from model.evaluation.grades import policy_cards
from model.methods.method import Method
from model.methods.registry import build
from model.training.plan import spec_of
from model.training.train import SHUFFLES, train


def fitted(panel: Panel, method: str, changes: dict[str, float], **options: object) -> Method:
    """With no `changes` this is the product's own training; with them, one fit and no card."""
    training = TrainingOptions.model_validate({"method": method, **options})
    if not changes:
        return train(panel, training).forecaster
    forecaster = build(spec_of(panel, training).model_copy(update={"changes": changes}))
    forecaster.fit(panel, Run(), warm=False)
    return forecaster


def responding(panel: Panel, draws: int = DRAWS, **options: object) -> Method:
    """`cagode` with its effects fitted and its forecast untrained: enough for looking back."""
    spec = spec_of(panel, TrainingOptions.model_validate(options))
    method = build(spec.model_copy(update={"draws": draws, "changes": {"members": 1}}))
    method.effects.fit(panel, Run(), warm=False)
    return method


def with_card(panel: Panel, method: str, changes: dict[str, float]) -> Trained:
    """As `fitted`. With `changes`, only the policies on the card are the forecaster's own."""
    if not changes:
        return train(panel, TrainingOptions.model_validate({"method": method}))
    forecaster = fitted(panel, method, changes)
    policies = policy_cards(forecaster, panel, forecaster.diagnose(panel, SHUFFLES, Run()))
    card = train(panel, TrainingOptions(effort="quick")).card
    return Trained(forecaster, card.model_copy(update={"policies": policies}))
