from dataclasses import replace

import pytest

from model.scenarios.evidence.grade import evidence, joint_grade
from tests.model.scenarios.toy import card_of, day, edit, panel_of, resolved

# Closures are nested in masks. Testing comes and goes by itself.
NESTED = panel_of(
    [
        ("north", "masks", 20, 80),
        ("north", "closures", 30, 39),
        ("north", "testing", 15, 34),
        ("south", "testing", 50, 60),
    ]
)


def weighed(*edits, panel=NESTED, end=90, as_of=99, **about_policies):
    card = card_of(panel, **about_policies)
    found = evidence(resolved(panel, *edits, card=card, end=day(end), as_of=day(as_of)))
    return {item.policy: (item.grade, " ".join(item.reasons)) for item in found}


def test_a_scenario_with_precedent_keeps_the_grade_and_reasons_of_the_card():
    found = weighed(edit("remove", "closures"), closures={"grade": "weak"})
    assert found == {"closures": ("weak", "From the card.")}


def test_every_policy_that_is_named_or_changed_is_graded():
    assert list(weighed(edit("remove", "masks", regions=["west"]))) == ["masks"]
    assert list(weighed(edit("remove", start=70))) == ["masks"]
    assert weighed() == {}


@pytest.mark.parametrize(
    ("change", "before", "after", "says"),
    [
        (edit("remove", "masks"), "good", "weak", "off while keeping closures on"),
        (edit("remove", "masks"), "weak", "weak", "off while keeping closures on"),
        (edit("remove", "masks", 30, 39), "weak", "none", "off while keeping closures on"),
        (edit("add", "closures", 50, 60), "good", "weak", "on without masks"),
    ],
)
def test_breaking_a_nested_pair_lowers_the_grade(change, before, after, says):
    grade, reasons = weighed(change, **{change["policy"]: {"grade": before}})[change["policy"]]
    assert grade == after
    assert says in reasons


def test_each_outcome_is_graded_by_its_own_evidence():
    panel = replace(NESTED, columns=("cases", "deaths"), values=NESTED.values.repeat(2, axis=-1))
    by_outcome = {"grades": {"cases": "good", "deaths": "none"}}
    card = card_of(panel, about={"outcomes": ["cases", "deaths"]}, masks=by_outcome)
    question = resolved(panel, edit("remove", "masks"), card=card, end=day(90))
    found = evidence(question)
    assert [joint_grade(question, found, outcome) for outcome in card.outcomes] == ["weak", "none"]


def test_removing_both_of_a_nested_pair_breaks_nothing():
    found = weighed(edit("remove", "masks"), edit("remove", "closures"))
    assert {grade for grade, _ in found.values()} == {"good"}


@pytest.mark.parametrize(
    ("change", "options", "says"),
    [
        (edit("add", "masks", 40), {"masks": {"longest_on_days": 50}}, "on for 51 days"),
        (edit("remove", "masks", 40), {"masks": {"longest_off_days": 40}}, "off for 41 days"),
        (edit("remove", "masks", 40), {"end": 120}, "81 days past the change"),
        (
            edit("add", "masks", 40, 45, level=2),
            {},
            "level that the data never showed. Its level was 1.",
        ),
    ],
)
def test_a_duration_horizon_or_level_beyond_the_data_lowers_the_grade(change, options, says):
    grade, reasons = weighed(change, **options)["masks"]
    assert grade == "weak"
    assert says in reasons


def test_policies_that_always_came_together_are_graded_better_together_than_alone():
    twins = panel_of([("north", "masks", 20, 60), ("north", "closures", 20, 60)])
    cards = {
        "masks": {"grade": "none", "entangled_with": ["closures"]},
        "closures": {"grade": "none", "entangled_with": ["masks"]},
    }
    alone = weighed(edit("remove", "masks"), panel=twins, **cards)
    opposed = weighed(edit("remove", "masks"), edit("add", "closures"), panel=twins, **cards)
    together = weighed(edit("remove"), panel=twins, **cards)
    assert alone["masks"][0] == opposed["masks"][0] == "none"
    assert [grade for grade, _ in together.values()] == ["good", "good"]
    assert "together with closures" in together["masks"][1]


def test_a_package_of_every_policy_needs_no_policy_to_be_told_from_the_others():
    names = ("masks", "closures", "testing")
    card = card_of(NESTED, **{name: {"grade": "none"} for name in names})

    def grade(*edits, **fields):
        question = resolved(NESTED, *edits, card=card, end=day(90), **fields)
        return joint_grade(question, evidence(question), "cases")

    each = [edit("remove", name) for name in names]
    assert grade(edit("remove")) == grade(*each) == "weak"
    assert grade(*each[:2]) == grade(*each[:2], against=each[2:]) == "none"
