"""Which covariates an effect is adjusted for.

A confounder, such as a variant's share or the weather, must be adjusted for. A column that
policies move, such as mobility, or that follows the outcome, such as hospital beds, must not be:
it carries the very effect that is sought. Each column's changes are regressed on its own past,
on the policies' switches and on the outcome's past, to see which it is.
"""

from enum import IntEnum

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import fdtrc
from torch import Tensor, nn

from model.core.panel import Panel
from model.core.series import blocks_of, bridged, divide, mean_of
from model.core.spec import Spec

LAGS = 3
"""Periods over which a column may answer a switch or the outcome, the present one included."""
LEAST_SHARE, MOST_CHANCE = 0.02, 1e-4
"""A cause counts if it explains this share of a column's changes, and so seldom would by chance."""
COPY = {"contagion": 0.7, "persistence": 0.9}
"""Changes that correlate this much with the outcome's are the outcome in another form. A cause
moves a level at once, and so may correlate more with it than with an epidemic's counts."""
FEWEST_COMPARED = 4
"""Regions, for their mean to stand for what they share."""
SKEWED = 3
"""A positive column whose large values are this many times its median is read by its log."""

Blocks = Float[np.ndarray, "block region column"]


class Role(IntEnum):
    UNUSABLE = 0
    ADJUSTED = 1
    MOVED = 2
    FOLLOWS = 3
    DECLINED = 4


_SENTENCES = {
    Role.UNUSABLE: "Effects are not adjusted for {}, which has too few values or never changes.",
    Role.ADJUSTED: "Effects are adjusted for {}.",
    Role.MOVED: "Policies themselves move {}, so that part of their effect is not adjusted away.",
    Role.FOLLOWS: "Effects are not adjusted for {}, which follows the outcome.",
    Role.DECLINED: "Effects are not adjusted for {}, which `adjust_for` leaves out.",
}


def _lags(series: np.ndarray, first: int) -> Float[np.ndarray, "block region lagged"]:
    """From `first` periods earlier to `LAGS - 1`. Before the data a series stands still."""
    block = np.arange(len(series))
    return np.concatenate([series[np.maximum(block - lag, 0)] for lag in range(first, LAGS)], -1)


def _changes(series: np.ndarray) -> np.ndarray:
    return np.diff(series, axis=0, prepend=series[:1])


def _fitted(columns: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    coefficients = np.linalg.lstsq(columns.T @ columns, columns.T @ target, rcond=1e-10)[0]
    return coefficients, float(np.square(target - columns @ coefficients).sum())


def _matters(cause: np.ndarray, rest: np.ndarray, target: np.ndarray) -> bool:
    without, with_it = (_fitted(x, target)[1] for x in (rest, np.hstack([cause, rest])))
    added, left = cause.shape[1], len(target) - cause.shape[1] - rest.shape[1]
    share = 1 - with_it / max(without, 1e-12)
    ratio = share / max(1 - share, 1e-12) * left / added
    return bool(share > LEAST_SHARE and without > 1e-9 and fdtrc(added, left, ratio) < MOST_CHANCE)


class Adjustment(nn.Module):
    """Time runs in blocks of `period` steps."""

    role: Tensor
    floor: Tensor
    """What is added before the log is taken; zero for a column that is read as it is."""
    centre: Tensor
    sd: Tensor
    response: Float[Tensor, "covariate lagged_policy"]

    def __init__(self, spec: Spec, period: int) -> None:
        super().__init__()
        self._spec, self._period, count = spec, period, len(spec.covariates)
        self.register_buffer("role", torch.zeros(count, dtype=torch.long))
        for name in ("floor", "centre", "sd"):
            self.register_buffer(name, torch.zeros(count).double())
        self.register_buffer("response", torch.zeros(count, LAGS * len(spec.policies)).double())

    def having(self, *roles: Role) -> np.ndarray:
        return np.isin(self.role.cpu().numpy(), roles)

    def named(self, role: Role) -> list[str]:
        return [self._spec.covariates[place] for place in np.flatnonzero(self.having(role))]

    def findings(self) -> list[str]:
        return [text.format(name) for role, text in _SENTENCES.items() for name in self.named(role)]

    def _means(self, values: np.ndarray) -> Blocks:
        return mean_of(blocks_of(values, self._period), 1)

    def _doses(self, panel: Panel) -> Blocks:
        return _lags(blocks_of(self._spec.relative(panel.calendar), self._period).mean(1), 0)

    def _linked(self, means: Blocks) -> Blocks:
        floor = self.floor.cpu().numpy()
        return np.where(floor > 0, np.log(np.maximum(means, 0) + floor + (floor == 0)), means)

    def _standardised(self, means: Blocks) -> Blocks:
        centred = self._linked(means) - self.centre.cpu().numpy()
        return divide(centred, self.sd.cpu().numpy())

    def fit(self, panel: Panel, outcome: Float[np.ndarray, "block region"]) -> None:
        """`outcome` is the primary one, on the scale of its link and NaN where it was not seen."""
        if not self._spec.covariates:
            return
        means = self._means(panel.series(self._spec.covariates))
        for place, column in enumerate(means.reshape(-1, means.shape[-1]).T):
            least, median, most = np.quantile(
                np.append(column[column > 0], 1e-30), [0.02, 0.5, 0.98]
            )
            # Shares and percentages act in proportion, however skewed they are.
            skewed = most > max(SKEWED * median, 100) and not (column < 0).any()
            self.floor[place] = least / 2 * skewed
        linked = self._linked(means).reshape(-1, means.shape[-1])
        centre = np.nan_to_num(mean_of(linked, 0))
        self.centre.copy_(torch.from_numpy(centre))
        self.sd.copy_(torch.from_numpy(np.nan_to_num(mean_of((linked - centre) ** 2, 0) ** 0.5)))

        switches, chosen = _changes(self._doses(panel)), self._spec.adjust_for
        copy = COPY[self._spec.dynamics]
        self.response.zero_()
        for place, column in enumerate(self._standardised(means).transpose(2, 0, 1)):
            role, response = _role_of(column[..., None], outcome[..., None], switches, copy)
            if chosen is not None and role != Role.UNUSABLE:
                role = Role.ADJUSTED if self._spec.covariates[place] in chosen else Role.DECLINED
            self.role[place] = int(role)
            if role == Role.MOVED:
                self.response[place] = torch.from_numpy(response)

    def columns(self, panel: Panel) -> Blocks:
        """Standardised, without gaps, net of what policies do to them, and zero where not used."""
        used = self.having(Role.ADJUSTED, Role.MOVED)
        if not used.any():
            return np.zeros((panel.steps // self._period, len(panel.regions), len(used)))
        values = self._standardised(self._means(panel.series(self._spec.covariates)))
        return bridged((values - self._doses(panel) @ self.response.cpu().numpy().T) * used)


def _role_of(
    column: Blocks, outcome: Blocks, switches: Blocks, copy: float
) -> tuple[Role, np.ndarray]:
    """With the column's response to the switches."""
    change, growth, before = _changes(column), _changes(outcome), _lags(column, 1)[..., :1]
    own = [_lags(change, 1), before, before**2, np.ones_like(before)]
    # Against its mean so far. The mean of all blocks would hold what the column went on to do.
    so_far = divide(np.nancumsum(outcome, 0), np.isfinite(outcome).cumsum(0))
    past = [_lags(growth, 1), _lags(outcome - so_far, 1)[..., :1]]
    parts = [np.concatenate(own, -1), np.concatenate(past, -1), switches, change, growth]
    rows = np.concatenate(parts, -1)
    usable = np.isfinite(rows).all(-1) & (np.arange(len(column)) > 0)[:, None]
    ends = np.cumsum([part.shape[-1] for part in parts])[:-1]
    itself, history, switched, changed, _ = np.split(rows[usable], ends, 1)
    target = changed[:, 0]
    if len(target) < 10 * LAGS or not target.std() > 1e-9:
        return Role.UNUSABLE, target[:0]
    # A season moves both a column and the outcome everywhere, with neither following the other.
    if column.shape[1] >= FEWEST_COMPARED:
        rows = rows - mean_of(np.where(usable[..., None], rows, np.nan), 1)[:, None]
    own_past, outcomes, others, apart, grown = np.split(rows[usable], ends, 1)
    copies = np.cov(apart[:, 0], grown[:, 0])[0, 1] > copy * apart.std() * grown.std() + 1e-9
    if copies or _matters(outcomes, np.hstack([own_past, others]), apart[:, 0]):
        return Role.FOLLOWS, target[:0]
    moved = _matters(switched, np.hstack([itself, history]), target)
    response = _fitted(np.hstack([switched, itself[:, -1:]]), target)[0][:-1]
    return Role.MOVED if moved else Role.ADJUSTED, response
