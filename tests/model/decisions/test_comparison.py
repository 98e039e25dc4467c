from dataclasses import replace

import numpy as np
import pytest

from model.core.errors import InvalidInput
from model.decisions.comparison import compare
from model.decisions.request import ComparisonRequest
from tests.model.scenarios.toy import Multiplier, answer, card_of, day, edit, panel_of, toy_model

PANEL = panel_of()
CLOSURES, MASKS = edit("add", "closures", 30, 39), edit("add", "masks", 35, 150)


def compared(*options, forecaster=None, **fields):
    options = [{"edits": edits} if isinstance(edits, list) else edits for edits in options]
    request = ComparisonRequest(model="toy@1", options=options, **fields)
    return compare(request, PANEL, toy_model(PANEL, forecaster), lambda _: None)


def chances(found):
    return [option.summary["cases"].probability_best for option in found.options]


def test_a_difference_is_clear_where_the_two_intervals_overlap():
    found = compared([CLOSURES], [MASKS | {"start": day(30)}], end=day(39))
    one, other = (option.summary["cases"].effect for option in found.options)
    assert one.upper > other.lower
    [difference] = found.differences
    alone = answer(PANEL, CLOSURES, against=[MASKS | {"start": day(30)}], end=day(39))
    assert vars(difference.effect) == pytest.approx(alone["summary"]["cases"]["effect"], 1e-5)
    assert difference.sentence.startswith("About 890 fewer cases with “Option A” than with")
    assert chances(found) == [1, 0]
    assert found.sentences["cases"].startswith("“Option A” is best at lowering cases")


def test_the_chance_of_being_best_follows_the_draws_and_the_goal_and_ties_share_it():
    unsure = Multiplier(doubt=2)
    helps = np.mean(unsure.sizes > 0) + np.mean(unsure.sizes == 0) / 2
    found = compared([CLOSURES], [], forecaster=unsure)
    assert chances(found) == pytest.approx([helps, 1 - helps])
    assert found.sentences["cases"].startswith("No option is clearly best")
    assert chances(compared([CLOSURES], [], [], goal="increase")) == [0, 0.5, 0.5]


def test_the_window_covers_every_option_and_each_keeps_its_own_cautions():
    found = compared([CLOSURES], [MASKS], [edit("remove")])
    assert (str(found.start), str(found.end)) == (day(30), day(151))
    assert {option.scenario.end for option in found.options} == {found.end}
    zero = [
        any("effect is zero" in one.text for one in option.cautions) for option in found.options
    ]
    assert zero == [False, False, True]


def test_a_mistake_names_its_option():
    with pytest.raises(InvalidInput) as refusal:
        compared([CLOSURES], [edit("add", "mask")])
    assert refusal.value.field == "options.1.edits.0.policy"
    with pytest.raises(InvalidInput, match="same name"):
        compared({"name": "Option B"}, [MASKS])


def test_the_verdict_says_when_nothing_is_known_of_an_option():
    trained = replace(toy_model(PANEL), card=card_of(PANEL, closures={"grade": "none"}))
    options = [{"edits": [CLOSURES]}, {"edits": [MASKS]}]
    request = ComparisonRequest(model="toy@1", options=options)
    verdict = compare(request, PANEL, trained, lambda _: None).sentences["cases"]
    assert verdict.endswith("But the data cannot tell the effect of “Option A”.")
