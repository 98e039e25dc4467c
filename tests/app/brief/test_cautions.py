import pytest

from app.brief.cautions import cautions
from model.core.card import Interval
from model.scenarios.answer import Answer
from tests.servers import lift_masks


def told(answer):
    return " ".join(cautions(answer, "cases"))


@pytest.fixture
def answer(server):
    return Answer.model_validate(server.ask(lift_masks()))


@pytest.mark.parametrize(
    ("lower", "upper", "unclear"), [(-1, 9, True), (1, 9, False), (0, 0, False)]
)
def test_an_interval_that_holds_zero_is_not_left_to_read_as_no_effect(
    answer, lower, upper, unclear
):
    answer.summary["cases"].effect = Interval(median=(lower + upper) / 2, lower=lower, upper=upper)
    assert ("not evidence of no effect" in told(answer)) == unclear


def test_the_weakest_grade_is_the_one_told(answer):
    graded = [answer.evidence[0].model_copy(update={"grade": g}) for g in ("good", "weak", "none")]
    for count, expected in (1, (False, False)), (2, (True, False)), (3, (False, True)):
        answer.evidence = graded[:count]
        assert ("is weak" in told(answer), "cannot support" in told(answer)) == expected


def test_changes_that_are_not_counted_are_told(server):
    edits = [
        {"op": "add", "policy": "masks", "end": "2021-02-01"},
        {"op": "add", "policy": "masks", "start": "2021-08-01"},
    ]
    text = told(Answer.model_validate(server.ask(lift_masks(edits=edits))))
    assert "first days" in text
    assert "begin after 11 June 2021" in text
