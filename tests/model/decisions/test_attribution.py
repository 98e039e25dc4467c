import numpy as np
import pytest

from model.core.errors import InvalidInput
from model.decisions.attribution import attribute, check
from model.decisions.request import AttributionRequest
from tests.model.scenarios.toy import Multiplier, card_of, day, panel_of, toy_model

PANEL = panel_of(
    [
        ("north", "closures", 20, None),
        ("north", "masks", 20, None),
        ("north", "testing", 95, None),
        ("south", "masks", 20, 29),
        ("south", "closures", 40, 49),
    ]
)


def attributed(trained, panel=PANEL, report=lambda progress: None, **fields):
    return attribute(AttributionRequest(model="m@1", **fields), panel, trained, report)


def test_main_effects_and_the_interaction_match_a_case_worked_by_hand():
    trained = toy_model(PANEL, Multiplier(doubt=0, pair=-0.3), masks={"grade": "weak"})
    found = attributed(trained, regions=["north"], start=day(20), end=day(29))
    cases = found.outcomes["cases"]
    bare = 1000 * np.exp(0.9)
    closures, masks = bare * np.expm1(-0.4), bare * np.expm1(-0.2)
    interaction = 1000 - bare - closures - masks
    assert (cases.baseline.median, cases.without_policies.median) == pytest.approx((1000, bare))
    for scale, main, joint in [
        (cases.count, [closures, masks], interaction),
        (cases.log, [-0.4, -0.2], -0.3),
    ]:
        assert [share.main_effect.median for share in scale.policies] == pytest.approx(main, 1e-5)
        assert scale.interaction.median == pytest.approx(joint, 1e-4)
        assert scale.pairs[0].interaction.median == pytest.approx(joint, 1e-4)
        split = [alone + joint / 2 for alone in main]
        assert [share.shapley.median for share in scale.policies] == pytest.approx(split, 1e-5)
    assert [share.grade for share in cases.log.policies] == ["good", "weak"]
    assert cases.log.pairs[0].grade == "weak"


def test_on_the_log_scale_only_a_planted_pair_interacts():
    cases = attributed(toy_model(PANEL, Multiplier(pair=-0.3))).outcomes["cases"]
    assert all(abs(pair.interaction.median) > 1 for pair in cases.count.pairs)
    planted, *others = cases.log.pairs
    assert planted.policies == ("closures", "masks")
    assert planted.interaction.upper < -0.01
    for pair in others:
        assert max(-pair.interaction.lower, pair.interaction.upper) < 1e-6


def test_a_pair_interacts_as_it_would_in_an_attribution_of_those_two():
    trained = toy_model(PANEL, Multiplier(pair=-0.3))
    pair = attributed(trained).outcomes["cases"].count.pairs[1]
    two = attributed(trained, policies=pair.policies).outcomes["cases"].count
    assert pair.interaction.mean == pytest.approx(two.interaction.mean)
    assert pair.interaction_without_others.mean != pytest.approx(two.interaction.mean, 0.1)


def test_many_policies_get_sampled_shares_that_add_up():
    names = tuple("abcdefghij")
    panel = panel_of([("north", name, 20, None) for name in names], policies=names)
    effects = np.linspace(-0.3, 0.1, 10)
    found = attributed(
        toy_model(panel, Multiplier(effects)), panel, start=day(98), end=day(99), regions=["north"]
    )
    cases = found.outcomes["cases"]
    assert not found.exact
    assert [share.shapley.mean for share in cases.log.policies] == pytest.approx(effects, abs=1e-5)
    assert sum(share.shapley.mean for share in cases.count.policies) == pytest.approx(
        cases.count.total.mean
    )


def test_the_default_is_the_last_twelve_weeks_and_the_policies_in_force():
    found = attributed(toy_model(PANEL), as_of=day(94))
    assert (str(found.start), str(found.end)) == (day(11), day(94))
    assert [item.policy for item in found.evidence] == ["closures", "masks"]


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"policies": ["mask"]}, "Did you mean 'masks'"),
        ({"regions": ["west"]}, "No policy was in force"),
        ({"start": day(50), "end": day(40)}, "before `start`"),
    ],
)
def test_a_mistake_is_refused_before_any_rollout(fields, says):
    with pytest.raises(InvalidInput, match=says):
        check(AttributionRequest(model="m", **fields), PANEL, card_of(PANEL))


def test_shares_add_up_for_every_method(trained, small_world):
    panel, seen = small_world.panel, []
    found = attributed(
        trained,
        panel,
        seen.append,
        start=panel.date_of(70),
        end=panel.date_of(97),
        policies=panel.policies,
    )
    assert [progress.fraction for progress in seen] == pytest.approx(np.arange(1, 9) / 8)
    for outcome in found.outcomes.values():
        for scale in (outcome.count, outcome.log):
            main = sum(share.main_effect.mean for share in scale.policies)
            assert scale.total.mean != 0
            assert sum(share.shapley.mean for share in scale.policies) == pytest.approx(
                scale.total.mean
            )
            assert main + scale.interaction.mean == pytest.approx(scale.total.mean)
