"""Numbers and times as the tables show them."""

from collections.abc import Callable, Mapping
from datetime import datetime


def amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}"


def signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{amount(value)}"


def percent(share: float) -> str:
    return f"{share:+,.1%}" if round(share, 3) else "0.0%"


def chance(probability: float) -> str:
    """A finite number of draws cannot show certainty."""
    if 0.01 <= probability <= 0.99:
        return f"{probability:.0%}"
    return "over 99%" if probability > 0.5 else "under 1%"


def bounds(interval: Mapping[str, float], form: Callable[[float], str] = signed) -> str:
    return f"{form(interval['lower'])} to {form(interval['upper'])}"


def estimate(interval: Mapping[str, float], form: Callable[[float], str] = signed) -> str:
    return f"{form(interval['median'])} ({bounds(interval, form)})"


def moment(time: str | datetime) -> str:
    """In this machine's time zone."""
    return f"{datetime.fromisoformat(str(time)).astimezone():%Y-%m-%d %H:%M}"
