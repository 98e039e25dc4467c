"""A search over plans, on a model of the model that is cheap enough to ask a million times.

It takes each region by itself, and takes levers to multiply. The plans that it finds are then
rolled out in full, so these shortcuts can cost a better plan but never misstate one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import heappop, heappush

import numpy as np
from jaxtyping import Bool, Float, Int

Choice = Int[np.ndarray, "region lever"]
"""A plan: the option taken for each lever in each region. Option 0 leaves the lever alone."""

_WORTHWHILE = 1e-4
"""A move must save at least this share of its region's total."""

_FRONT = (0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85)
"""Shares of the best plan's cost at which to look for cheaper ones."""


@dataclass(frozen=True, eq=False)
class Menu:
    burden: Float[np.ndarray, "region day"]
    """What plans should lower."""
    ratio: Float[np.ndarray, "region lever option day"]
    cost: Float[np.ndarray, "region lever option"]
    """Infinite for an option that is not to be had."""
    clash: Bool[np.ndarray, "lever option lever option"]

    def left_by(self, choice: Choice) -> float:
        ratio = np.take_along_axis(self.ratio, choice[..., None, None], axis=2)[:, :, 0]
        return float((self.burden * ratio.prod(axis=1)).sum())

    def cost_of(self, choice: Choice) -> float:
        return float(np.take_along_axis(self.cost, choice[..., None], axis=2).sum())

    def pooled(self) -> "Menu":
        """As one region, for plans that do the same wherever they can."""
        offered, burden = np.isfinite(self.cost), self.burden.sum(axis=0)
        saved = np.einsum("rd,rlod,rlo->lod", self.burden, 1 - self.ratio, offered)
        ratio = 1 - np.divide(saved, burden, out=np.zeros_like(saved), where=burden != 0)
        cost = np.where(offered.any(axis=0), self.cost.sum(axis=0, where=offered), np.inf)
        return Menu(burden[None], ratio[None], cost[None], self.clash)

    def without(self, lever: int) -> "Menu":
        cost = self.cost.copy()
        cost[:, lever, 1:] = np.inf
        return replace(self, cost=cost)


def promising(menu: Menu, budget: float) -> Iterator[Choice]:
    """The best plan found, its rivals, and cheaper ones."""
    best = _greedy(menu, budget, thrifty=True)
    yield best
    yield _greedy(menu, budget, thrifty=False)
    # A lever that is cheap early on can shut out a better one, so each is tried forbidden.
    while rivals := [
        (narrowed := menu.without(lever), _greedy(narrowed, budget, thrifty=True))
        for lever in np.flatnonzero(best.any(axis=0)).tolist()
    ]:
        yield from (choice for _, choice in rivals)
        narrowed, choice = min(rivals, key=lambda rival: rival[0].left_by(rival[1]))
        if menu.left_by(choice) >= menu.left_by(best):
            break
        menu, best = narrowed, choice
    for share in _FRONT:
        yield _greedy(menu, share * menu.cost_of(best), thrifty=True)


def _greedy(menu: Menu, budget: float, *, thrifty: bool) -> Choice:
    """Take the affordable move that saves most, per unit of cost if `thrifty`, until none is left.

    Savings in one region do not depend on another's choices, so each has one move in the queue.
    """
    regions, count, _ = menu.cost.shape
    choice, levers = np.zeros((regions, count), np.int64), np.arange(count)
    others = ~np.eye(count, dtype=bool)[..., None]
    least = _WORTHWHILE * abs(menu.burden).sum(axis=1)
    # The slack forgives rounding in a plan that costs exactly the budget.
    left = budget * (1 + 1e-13)
    queue: list[tuple[float, int, int, int, float]] = []

    def offer(region: int) -> None:
        taken = choice[region]
        ratios, cost = menu.ratio[region], menu.cost[region]
        rest = menu.burden[region] * np.where(others, ratios[levers, taken], 1).prod(axis=1)
        totals = np.matvec(ratios, rest)
        saving = totals[levers, taken, None] - totals
        extra = cost - cost[levers, taken, None]
        open_ = (saving > least[region]) & (extra <= left) & (extra < np.inf)
        open_ &= ~menu.clash[levers, taken].any(axis=0)
        if open_.any():
            merit = np.where(open_, saving / np.maximum(extra, 1e-30) if thrifty else saving, -1)
            lever, option = divmod(int(merit.argmax()), merit.shape[1])
            heappush(queue, (-merit[lever, option], region, lever, option, extra[lever, option]))

    for region in range(regions):
        offer(region)
    while queue:
        _, region, lever, option, extra = heappop(queue)
        if extra <= left:
            choice[region, lever] = option
            left -= extra
        offer(region)
    return choice
