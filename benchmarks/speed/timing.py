"""Clocks."""

import time
from collections.abc import Callable, Sequence

import numpy as np


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def typical(work: Callable[[], object], repeats: int = 5) -> float:
    """The median seconds, after one call to warm up."""
    return float(np.median([timed(work) for _ in range(repeats + 1)][1:]))


def ms(seconds: float) -> str:
    return f"{1e3 * seconds:,.{1 if seconds < 0.1 else 0}f} ms"


def latencies(times: Sequence[float], tail: int) -> str:
    return f"median {ms(np.median(times))}, p{tail} {ms(np.percentile(times, tail))}"
