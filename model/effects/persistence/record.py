"""One outcome's record on the scale of its link, parted into what is shared, fitted and left."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from model.core.series import bridged, centred_mean, mean_of
from model.effects.persistence.errors import Errors
from model.effects.persistence.noise import Cells, Columns

RESOLVED = 1e-3
"""Values that never move are taken to be known to this share of their size."""
MOST_MOVE = 1.5
"""A pass moves a log expected count by at most this, so that Newton's method cannot overshoot."""


class Fitted(NamedTuple):
    effects: Cells
    controls: Cells
    doubt: Columns
    """Draws of the effects, less their mean."""


def _whole(series: Cells) -> Cells:
    return bridged(series.T).T


def _linearised(values: Cells, expected: Cells) -> Cells:
    """The log link's working response. Unlike the log itself, it allows zeros and has no bias."""
    return np.asarray(np.log(expected) + values / expected - 1)


def _event(values: Cells) -> Float[np.ndarray, "region 1"]:
    """What one event adds to a value, in whatever unit: the least that a series with zeros shows.

    Other regions are given the least of those. Where nothing is ever zero, events are not rare.
    """
    least = np.where(values > 0, values, np.inf).min(1, keepdims=True)
    rare = (values == 0).any(1, keepdims=True) & np.isfinite(least)
    return np.where(rare, least, least.min() if rare.any() else 0)


def _first_expected(values: Cells) -> Cells:
    """The value itself or, in a series with zeros, a mean over the nearby steps and all steps."""
    whole = _whole(values)
    usual = whole.mean(1, keepdims=True)
    # A region with no event at all is taken to expect a tenth of what the rarest other does.
    usual = np.where(usual > 0, usual, usual[usual > 0].min() / 10 if usual.any() else 1)
    zeros = (whole == 0).mean(1, keepdims=True)
    around = centred_mean(whole.T, min(5, values.shape[1])).T
    return np.where(zeros > 0, (1 - zeros) * (whole + 2 * around) / 3 + zeros * usual, whole)


@dataclass(frozen=True, eq=False)
class Record:
    values: Cells
    """As reported; NaN where missing."""
    expected: Cells | None
    """On the log link: what the values would be without sampling noise."""
    target: Cells
    shared: Float[np.ndarray, " step"]
    fitted: Fitted
    errors: Errors

    @classmethod
    def of(cls, values: Cells, log: bool, season: int, usual: float | None = None) -> "Record":
        """A first guess, with nothing fitted. On the log link a negative value is a revision.

        `usual` is a typical change, where an earlier fit knows it.
        """
        values = np.where(log & (values < 0), np.nan, values.astype(np.float64))
        expected = _first_expected(values) if log else None
        target = values if expected is None else _linearised(values, expected)
        changes = np.nan_to_num(mean_of(np.diff(target, prepend=np.nan), 0))
        shared = changes.cumsum() * (len(values) > 1)
        left, none = _whole(target - shared), np.zeros(values.shape)
        usual = usual or RESOLVED * float(np.abs(left + shared).mean() or 1)
        errors = Errors.first_guess(left, np.isfinite(values), season, usual)
        if expected is not None and (event := _event(values)).any():
            # Counting makes most of these regions' noise, so the calmest tell best what is left.
            calm = np.minimum(errors.scale, np.quantile(errors.scale, 0.1))
            errors = replace(errors, counting=event / expected, scale=calm)
        fitted = Fitted(none, none, none[..., None])
        return cls(values, expected, left + shared, shared, fitted, errors)

    @cached_property
    def share(self) -> Float[np.ndarray, " region"]:
        """Each region's weight in the shared shocks. A single series has none to share."""
        errors = self.errors
        precision = (1 / errors.filter.variance()).sum(1) / errors.scale**2
        return np.asarray(precision / precision.sum() * (len(precision) > 1))

    @property
    def residual(self) -> Cells:
        return np.asarray(self.target - self.shared - self.fitted.effects - self.fitted.controls)

    def mean(self, columns: Columns) -> Columns:
        """Over regions, as the shared shocks are."""
        return np.tensordot(self.share.astype(columns.dtype), columns, 1)[None]

    def given(self, fitted: Fitted) -> "Record":
        """With the working response and the shared shocks that suit a fit."""
        errors, expected, target = self.errors, self.expected, self.values
        if expected is not None:
            residual = replace(self, fitted=fitted).residual
            counting = errors.filter.white_part(residual, errors.sampling * errors.seen)
            move = np.clip(self.target - counting - np.log(expected), -MOST_MOVE, MOST_MOVE)
            expected = expected * np.exp(move)
            target = _linearised(self.values, expected)
            errors = replace(errors, counting=_event(self.values) / expected)
        known = fitted.effects + fitted.controls + self.shared
        left = _whole(target - known)
        shared = self.shared + self.share @ left
        return Record(self.values, expected, left + known, shared, fitted, errors)

    def with_factors(self) -> "Record":
        return replace(self, errors=self.errors.with_factors(self.residual))

    def without_factors(self) -> "Record":
        return replace(self, errors=replace(self.errors, factors=self.errors.factors[..., :0]))

    def rescaled(self) -> "Record":
        doubt = self.fitted.doubt - self.mean(self.fitted.doubt)
        errors = self.errors.rescaled(self.residual, doubt, 1 - self.share)
        return replace(self, errors=errors)

    def searched(self, loose: Columns, steps: int, tick: Callable[[], None]) -> "Record":
        columns = np.concatenate([loose, self.residual[..., None]], -1)
        return replace(self, errors=self.errors.searched(columns, steps, tick))

    def at(self, point: np.ndarray) -> "Record":
        return replace(self, errors=replace(self.errors, point=point))
