"""Covariates that a policy moves in the few regions that have it.

A regression over all regions and steps misses those, since one treated region is a small share of
a column's changes. Adjusting for its price would then hide what a tax did to sales.
"""

from collections.abc import Callable

import numpy as np

from model.effects.persistence.design import Design
from model.effects.persistence.fit import SEARCH_STEPS
from model.effects.persistence.measures import by_region, mean_where
from model.effects.persistence.noise import Cells
from model.effects.persistence.record import Record

MOVED = 2.6
"""In standard errors, which chance passes once in a hundred times."""


def is_moved(design: Design, covariate: Cells, tick: Callable[[], None]) -> bool:
    record = Record.of(covariate, False, design.panel.grid.season)
    rough = [record.errors.usual * design.rough(k) for k in range(len(design.spec.policies))]
    record = record.searched(np.concatenate(rough, -1), SEARCH_STEPS, tick)
    for policy, columns in enumerate(rough):
        on = design.above_lowest(policy) > 0
        regions = np.flatnonzero(on.any(1))
        parts = (record.residual, columns, mean_where(columns, on))
        if abs(by_region(record, regions, *(part[regions] for part in parts)).pooled) > MOVED:
            return True
    return False
