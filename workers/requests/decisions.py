"""Orders for attributions and recommendations."""

from model.decisions import attribution, recommendation
from model.decisions.request import AttributionRequest, RecommendationRequest
from workers.jobs.records import Kind
from workers.jobs.submit import Order
from workers.requests.pins import pin_versions
from workers.store.home import Home


def order_decision(home: Home, question: AttributionRequest | RecommendationRequest) -> Order:
    pin, card = pin_versions(home, question.model, question.dataset)
    pinned = pin.apply(question)
    kind: Kind
    if isinstance(pinned, AttributionRequest):
        kind = "attribution"
        attribution.check(pinned, pin.panel(home), card)
    else:
        kind = "recommendation"
        recommendation.check(pinned, pin.panel(home), card)
    shared_as = pin.key(kind, pinned.model_dump_json())
    return Order(kind, pin.model, pin.request(pinned), pin.folders, shared_as)
