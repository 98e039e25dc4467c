from itertools import product

import pytest

from model.core.errors import InvalidInput, TooLarge
from model.scenarios.calendar.sweep import Swept
from model.scenarios.request import Scenario, Sweep
from tests.model.scenarios.toy import POLICIES, card_of, day, edit, panel_of

SHIFT = edit("shift", "masks", days=0)


def swept(sweep, *edits, panel=None, **fields):
    panel = panel or panel_of()
    base = Scenario(model="toy", edits=edits, **fields)
    return Swept(base, Sweep(**sweep), panel, card_of(panel))


def test_a_sweep_is_the_product_of_its_axes():
    sweep = {
        "days": {"start": -7, "end": 7, "step": 7},
        "policies": "each",
        "regions": ["West", "north"],
    }
    found = swept(sweep, SHIFT, edit("remove", "testing"), end=day(50))
    combinations = list(product(POLICIES, ["west", "north"], [-7, 0, 7]))
    assert [tuple(found.labels(i).values()) for i in range(len(found))] == combinations
    assert list(found) == [
        Scenario(
            model="toy",
            edits=[edit("shift", policy, days=days, regions=[region]), edit("remove", "testing")],
            end=day(50),
        )
        for policy, region, days in combinations
    ]


def test_the_edit_to_vary_can_be_chosen():
    assert [e.days for e in swept({"days": [5]}, SHIFT, SHIFT)[0].edits] == [0, 5]
    assert [e.days for e in swept({"days": [5], "edit": 0}, SHIFT, SHIFT)[0].edits] == [5, 0]


def test_a_sweep_may_reach_the_batch_limit_but_not_pass_it():
    panel = panel_of(steps=20, regions=tuple(map(str, range(1000))))
    full = swept({"days": {"start": 1, "end": 100}, "regions": "each"}, SHIFT, panel=panel)
    assert full.labels(99_999) == {"region": "999", "days": 100}
    with pytest.raises(TooLarge, match="1,000 x 101"):
        swept({"days": {"start": 0, "end": 100}, "regions": "each"}, SHIFT, panel=panel)


@pytest.mark.parametrize(
    ("sweep", "edits", "fields", "says"),
    [
        ({"days": [1]}, [edit("remove")], {}, "Give it a `shift`"),
        ({"days": [1], "edit": 1}, [SHIFT, edit("remove")], {}, "Use 0"),
        ({"policies": ["mask"]}, [SHIFT], {}, "Did you mean 'masks'"),
        ({"days": [1]}, [SHIFT, edit("remove", "tests")], {}, "Did you mean 'testing'"),
        ({"days": [1]}, [SHIFT], {"end": day(-5)}, "`end` .* before the data"),
    ],
)
def test_a_sweep_that_could_only_fail_is_refused_at_once(sweep, edits, fields, says):
    with pytest.raises(InvalidInput, match=says):
        swept(sweep, *edits, **fields)
