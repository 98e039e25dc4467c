"""When two spellings are one name."""

from unicodedata import normalize


def tidy(name: str) -> str:
    """The name without stray spaces, and with accents composed one way."""
    return " ".join(normalize("NFC", name).split())


def fold(name: str) -> str:
    """The form in which names are compared: `Mask  mandate` is `mask_mandate`."""
    return tidy(name).casefold().replace(" ", "_")
