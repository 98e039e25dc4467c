from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from model.core.spans import Spans
from tests.model.scenarios.toy import (
    HISTORY,
    POLICIES,
    REGIONS,
    card_of,
    day,
    edit,
    panel_of,
    resolved,
)

LAST = 150


def runs(spans, *edits, policy="masks", region="north", **fields):
    """The edited (start, end) of one policy in one region, with None for an open end."""
    calendar = resolved(panel_of(spans), *edits, start=day(0), end=day(LAST), **fields).calendar()
    found = Spans.of(calendar[:, [REGIONS.index(region)]][..., [POLICIES.index(policy)]])
    return [(a, None if b > LAST else b) for a, b in zip(found.start, found.end, strict=True)]


def masks(*days):
    return [("north", "masks", *span) for span in days]


@pytest.mark.parametrize(
    ("before", "edits", "after"),
    [
        ([(20, 60)], [edit("remove", "masks", 30, 39)], [(20, 29), (40, 60)]),
        ([(20, None)], [edit("remove", "masks", 30)], [(20, 29)]),
        ([(20, None)], [edit("remove", "masks", end=30)], [(31, None)]),
        ([(20, 60)], [edit("remove")], []),
        ([(20, 60)], [edit("remove", regions=["south"])], [(20, 60)]),
        ([], [edit("add", "masks", 30, 30)], [(30, 30)]),
        ([(20, 30), (40, None)], [edit("add", "masks", 25, 39)], [(20, None)]),
        ([(20, 60)], [edit("shift", "masks", days=5)], [(25, 60)]),
        ([(20, 60)], [edit("shift", "masks", days=-5, keep_length=True)], [(15, 55)]),
        ([(20, None)], [edit("shift", "masks", days=-5, keep_length=True)], [(15, None)]),
        ([(20, 24)], [edit("shift", "masks", days=4)], [(24, 24)]),
        ([(20, 24)], [edit("shift", "masks", days=5)], []),
        ([(20, 30), (40, 50)], [edit("shift", "masks", 21, days=-15)], [(20, 50)]),
        ([(20, 30), (40, 50)], [edit("shift", "masks", 20, 20, days=3)], [(23, 30), (40, 50)]),
        ([(20, 30), (31, 50)], [edit("shift", "masks", days=3)], [(23, 50)]),
        ([(0, 30), (40, 50)], [edit("shift", "masks", days=3)], [(0, 30), (43, 50)]),
        ([(-9, 30)], [edit("shift", "masks", days=20)], [(0, 30)]),
        ([(20, 60)], [edit("shift", "masks", days=-100)], [(HISTORY, 60)]),
        ([(5, 60)], [edit("remove")], [(5, HISTORY - 1)]),
        ([], [edit("add", "masks", 200), edit("shift", "masks", days=-90)], [(110, None)]),
        ([], [edit("shift", "masks", days=9), edit("add", "masks", 30, 40)], [(30, 40)]),
        ([], [edit("add", "masks", 30) | {"end": "9999-12-31"}], [(30, None)]),
    ],
)
def test_an_edit_does_what_the_contract_says(before, edits, after):
    assert runs(masks(*before), *edits) == after


THREE = [
    ("north", "closures", 20, 70),
    ("north", "closures", 80, 90),
    ("north", "masks", 30, None),
    ("north", "testing", 45, 50),
    ("south", "masks", 30, 40),
    ("south", "testing", 45, 50),
]


@pytest.mark.parametrize(
    ("options", "closures", "masks", "testing"),
    [
        ({"keep_length": False}, [(45, 70), (80, 90)], [(30, None)], [(20, 50)]),
        ({}, [(45, 95)], [(30, None)], [(20, 25)]),
        ({"gap_days": 0, "keep_length": False}, [(20, 70), (80, 90)], [(20, None)], [(20, 50)]),
        ({"gap_days": 30, "keep_length": False}, [(80, 90)], [(50, None)], [(20, 50)]),
        ({"start": 21, "keep_length": False}, [(20, 70), (80, 90)], [(45, None)], [(30, 50)]),
    ],
)
def test_reorder_deals_out_first_starts_in_regions_that_have_them_all(
    options, closures, masks, testing
):
    reorder = edit("reorder", policies=["testing", "masks", "closures"], **options)
    assert [runs(THREE, reorder, policy=name) for name in POLICIES] == [closures, masks, testing]
    assert runs(THREE, reorder, region="south") == [(30, 40)]


def test_a_swap_trades_two_starts_in_either_order_and_keeps_each_length():
    spans = [
        *masks((20, 29)),
        ("north", "testing", 40, 44),
        ("south", "masks", 60, None),
        ("south", "testing", 15, 19),
    ]
    swap = edit("swap", policies=["masks", "testing"])
    found = [runs(spans, swap, policy=p, region=r) for r in REGIONS[:2] for p in POLICIES[1:]]
    assert found == [[(40, 49)], [(20, 24)], [(15, None)], [(60, 64)]]


@pytest.mark.parametrize(
    ("factor", "levels"),
    [(0.5, [0, 2, 1, 0, 2, 4]), (1, [0, 2, 2, 0, 4, 4]), (0, [0, 2, 0, 0, 0, 4])],
)
def test_scaling_never_switches_a_policy_on(factor, levels):
    panel = panel_of(masks((20, 21, 2.0), (23, None, 4.0)))
    calendar = resolved(panel, edit("scale", None, 21, 23, factor=factor)).calendar()
    assert calendar[19:25, 0, 1].tolist() == levels


def test_after_as_of_policies_are_held_as_they_stood():
    assert runs(masks((20, 60), (70, 80)), as_of=day(50)) == [(20, None)]
    assert runs(masks((20, 49), (70, 80)), edit("shift", "masks", 50, days=-9), as_of=day(50)) == [
        (20, 49)
    ]


def test_adding_without_a_level_keeps_doses_and_fills_in_the_median():
    panel = panel_of([*masks((20, 21, 2.0), (30, 30, 4.0)), ("south", "masks", 20, 21, 9.0)])
    filled = resolved(panel, edit("add", "masks", 19, 22)).calendar()
    dosed = resolved(panel, edit("add", "masks", 19, 22, level=7)).calendar()
    assert filled[18:24, 0, 1].tolist() == [0, 4, 2, 2, 4, 0]
    assert dosed[18:24, 0, 1].tolist() == [0, 7, 7, 7, 7, 0]


@pytest.mark.parametrize(("start", "weeks"), [(32, [5, 6]), (33, [6])])
def test_a_week_is_on_if_most_of_its_days_are(start, weeks):
    panel = panel_of(steps=20, step="week")
    calendar = resolved(panel, edit("add", "masks", start, 45), card=card_of(panel, 3)).calendar()
    assert np.flatnonzero(calendar[:, 0, 1]).tolist() == weeks


# A second reading of the contract, day by day on sets, to hold the vectorised one against.

FOREVER = 1000


def spans_in(days):
    starts = sorted(d for d in days if d - 1 not in days)
    return list(zip(starts, sorted(d for d in days if d + 1 not in days), strict=True))


def apply_by_hand(on, change):
    low, high = change["low"], change["high"]

    def movable(days):
        return [(a, b) for a, b in spans_in(days) if low <= a <= high and a > 0]

    def move(days, moves):
        for (a, b), _ in moves:
            days -= set(range(a, b + 1))
        for (a, b), start in moves:
            end = b + start - a if change["keep_length"] and b < FOREVER else b
            days |= set(range(max(start, -6), end + 1))

    for region in change["regions"]:
        tracks = [on[region, policy] for policy in change["policies"]]
        if change["op"] == "remove":
            tracks[0] -= set(range(low, high + 1))
        elif change["op"] == "add":
            tracks[0] |= set(range(low, high + 1))
        elif change["op"] == "shift":
            move(tracks[0], [(span, span[0] + change["days"]) for span in movable(tracks[0])])
        elif all(map(movable, tracks)):
            firsts = [movable(days)[0] for days in tracks]
            for days, span, start in zip(tracks, firsts, sorted(a for a, _ in firsts), strict=True):
                move(days, [(span, start)])


def as_request(change):
    low, high, op = change["low"], change["high"], change["op"]
    fields = {"regions": change["regions"]}
    if op == "reorder":
        fields |= {"policies": change["policies"], "keep_length": change["keep_length"]}
    elif op == "shift":
        fields |= {"days": change["days"], "keep_length": change["keep_length"]}
    policy = None if op == "reorder" else change["policies"][0]
    return edit(op, policy, None if low < 0 else low, None if high == FOREVER else high, **fields)


any_change = st.fixed_dictionaries(
    {
        "op": st.sampled_from(["shift", "reorder", "remove", "add"]),
        "policies": st.permutations(POLICIES[:2]),
        "regions": st.sampled_from([REGIONS[:2], REGIONS[:1], REGIONS[1:2]]),
        "low": st.just(-6) | st.integers(0, 50),
        "high": st.just(FOREVER) | st.integers(50, 130),
        "days": st.integers(-40, 40),
        "keep_length": st.booleans(),
    }
)
switch_days = st.lists(st.integers(-6, 110), unique=True, min_size=1, max_size=6).map(sorted)


@pytest.mark.parametrize("step_days", [1, 7])
@settings(max_examples=150)
@given(
    switches=st.lists(switch_days, min_size=4, max_size=4),
    changes=st.lists(any_change, max_size=4),
    known=st.integers(40, 98),
)
def test_any_edits_agree_with_a_day_by_day_reading(step_days, switches, changes, known):
    tracks = [(region, policy) for region in REGIONS[:2] for policy in POLICIES[:2]]
    spans = [
        (*track, start, None if stop is None else stop - 1)
        for track, days in zip(tracks, switches, strict=True)
        for start, stop in list(pairwise([*days, None]))[::2]
    ]
    panel = panel_of(spans, steps=105 // step_days, step="day" if step_days == 1 else "week")
    as_of, steps, history = known // step_days, 147 // step_days, 14 // step_days
    held = panel.head(as_of + 1).held(steps)

    today, on = as_of * step_days, {track: set() for track in tracks}
    for region, policy, start, end in spans:
        on[region, policy] |= set(range(start, min(today, FOREVER if end is None else end) + 1))
        if today in on[region, policy]:
            on[region, policy] |= set(range(today + 1, FOREVER + 1))
    for change in changes:
        apply_by_hand(on, change)
    expected = held.copy()
    for (region, policy), days in on.items():
        for step in range(history, steps):
            count = sum(step * step_days - back in days for back in range(step_days))
            expected[step, REGIONS.index(region), POLICIES.index(policy)] = 2 * count > step_days

    window = {"as_of": day(known), "start": day(0), "end": day((steps - 1) * step_days)}
    found = resolved(panel, *map(as_request, changes), card=card_of(panel, history), **window)
    assert_array_equal(found.calendar(), expected)
