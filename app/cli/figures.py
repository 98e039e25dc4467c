"""Intervals and times as the tables show them."""

from collections.abc import Callable, Mapping
from datetime import datetime

from model.reports.figures import signed


def bounds(interval: Mapping[str, float], form: Callable[[float], str] = signed) -> str:
    return f"{form(interval['lower'])} to {form(interval['upper'])}"


def moment(time: str | datetime) -> str:
    """In this machine's time zone."""
    return f"{datetime.fromisoformat(str(time)).astimezone():%Y-%m-%d %H:%M}"
