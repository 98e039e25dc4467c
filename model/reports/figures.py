"""Numbers as a reader is shown them. Every figure is rounded here, and nowhere else."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache

Bounds = Mapping[str, float]
"""A `median`, a `lower` and an `upper`."""

Figure = dict[str, str | None]
"""A `summary.Figure`, as the plain values that serialise fastest."""

Form = Callable[[float], str]


def figure(value: float, digits: int = 2) -> str:
    """To two significant figures by default: more would claim what no interval here can."""
    return _written_out(f"{value + 0.0:.{digits}g}")


@lru_cache(4096)
def _written_out(rounded: str) -> str:
    """With commas and no exponent. So few digits make few different figures."""
    return format(Decimal(rounded), "+,f" if rounded[0] == "+" else ",f").replace(
        "-", "\N{MINUS SIGN}"
    )


def amount(value: float) -> str:
    """A total has one more figure than an effect, so that two totals can be told apart."""
    return figure(value, 3)


def exact(value: float) -> str:
    """For what was given or is known exactly, such as a budget, a cost or a threshold."""
    return figure(value, 12)


def signed(value: float, digits: int = 2) -> str:
    return _written_out(f"{value:+.{digits}g}") if value else "0"


def percent(share: float) -> str:
    return signed(100 * share) + "%"


def chance(share: float) -> str:
    """Rounded towards an even chance, since a share of draws cannot show certainty."""
    if not 0.01 <= share <= 0.99:
        return "over 99%" if share > 0.5 else "under 1%"
    return f"{50 + int(round(100 * share - 50, 6))}%"


def shown(label: str, bounds: Bounds, form: Form = signed) -> Figure:
    lower, upper = form(bounds["lower"]), form(bounds["upper"])
    between = None if lower == upper else f"{lower} to {upper}"
    return {"label": label, "value": form(bounds["median"]), "range": between}


def stated(label: str, value: str) -> Figure:
    """A figure that has no interval."""
    return {"label": label, "value": value, "range": None}


def in_line(given: Mapping[str, str | None]) -> str:
    return f"{given['value']} (90%: {given['range']})" if given["range"] else str(given["value"])


def scaled(bounds: Bounds, factor: float) -> Bounds:
    return {bound: value * factor for bound, value in bounds.items()}
