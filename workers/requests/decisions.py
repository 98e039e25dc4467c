"""Orders for comparisons, attributions and recommendations."""

from model.decisions import attribution, comparison, recommendation
from model.decisions.request import AttributionRequest, ComparisonRequest, RecommendationRequest
from model.scenarios.resolve import ENGINE
from workers.jobs.records import Kind
from workers.jobs.submit import Order
from workers.requests.pins import pin_versions
from workers.settings import RELEASE
from workers.store.home import Home


def order_decision(
    home: Home, question: ComparisonRequest | AttributionRequest | RecommendationRequest
) -> Order:
    pin, card = pin_versions(home, question.model, question.dataset)
    pinned = pin.apply(question)
    kind: Kind
    if isinstance(pinned, ComparisonRequest):
        kind = "comparison"
        comparison.check(pinned, pin.panel(home), card)
    elif isinstance(pinned, AttributionRequest):
        kind = "attribution"
        attribution.check(pinned, pin.panel(home), card)
    else:
        kind = "recommendation"
        recommendation.check(pinned, pin.panel(home), card)
    # A result holds sentences as well as numbers, and both may change with the release.
    key = pin.key(kind, pinned.model_dump_json(), str(ENGINE), RELEASE)
    return Order(kind, pin.model, pin.request(pinned), pin.folders, shared_as=key, cached_as=key)
