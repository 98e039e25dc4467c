"""When two spellings are one name, and in what order names come."""

import re
from unicodedata import normalize

_UNSEEN = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_INCIDENTAL = re.compile(r"[\u0300-\u036f_'\u2019]|(?<!\d)[-.,]|[-.,](?!\d)|^0+")
_NUMBER = re.compile("[0-9]+")


def tidy(name: str) -> str:
    """The name without stray spaces or unseen characters, and with accents composed one way."""
    return " ".join(normalize("NFC", _UNSEEN.sub("", name)).split())


def fold(name: str) -> str:
    """The form in which names are compared: `Mask  mandate` is `mask_mandate`."""
    return tidy(normalize("NFKC", name)).casefold().replace(" ", "_")


def in_counting_order(name: str) -> tuple[str, str]:
    """A key by which `R2` sorts before `R10`."""
    return _NUMBER.sub(lambda number: number[0].zfill(20), name), name


def lookalikes(names: list[str]) -> list[list[str]]:
    """The groups of names that differ only in accents, punctuation or leading zeros."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(_INCIDENTAL.sub("", normalize("NFD", fold(name))), []).append(name)
    return [group for group in groups.values() if len(group) > 1]
