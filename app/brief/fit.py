"""How large a brief's type can be, if it is to stay on one page. There is no browser to ask."""

import re
from math import ceil

from markupsafe import Markup

_PAGE = 66
"""Lines of body text on a Letter page at full size, by this count, as measured in Chromium."""
_WIDTH = 115
"""Characters in such a line, in the widest of the usual fonts."""
_BLOCKS = {"h1": (1.6, 0.5), "h2": (0.9, 1.1), "p": (1.0, 0.3), "li": (1.0, 0.1), "tr": (1.0, 0.2)}
"""By tag: the size of its type against the body's, and the lines of space around it."""
_CHARTS, _FRAME = 14, 6
"""The lines that a row of charts takes, and those of the header and footer."""
_SCALES = (1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7)
"""Smaller type could not be read, so a still longer brief runs on to a second page."""

_BLOCK = re.compile(rf"<({'|'.join(_BLOCKS)})\b[^>]*>(.*?)</\1>", re.DOTALL)
_BESIDE = re.compile(r"<aside.*?</aside>", re.DOTALL)


def scale_for(html: str) -> float:
    """An `aside` stands beside something that is at least as tall."""
    blocks = [
        (*_BLOCKS[tag], len(Markup(inner).striptags()))
        for tag, inner in _BLOCK.findall(_BESIDE.sub("", html))
    ]
    fixed = _FRAME + _CHARTS * ("<figure" in html)

    def lines(scale: float) -> float:
        text = sum(size * ceil(n * size * scale / _WIDTH) + space for size, space, n in blocks)
        return scale * (text + fixed)

    return next((scale for scale in _SCALES if lines(scale) <= _PAGE), _SCALES[-1])
