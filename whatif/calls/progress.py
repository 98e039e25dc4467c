"""Showing how far a job has come."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from tqdm import tqdm

Advance = Callable[[float, str], None]
"""Takes the share that is done, and what is happening."""
Progress = Callable[[str], AbstractContextManager[Advance]]
"""Takes a title."""

_BAR = "{desc} {percentage:3.0f}% |{bar:14}| {elapsed}{postfix}"


@contextmanager
def text_bar(title: str) -> Iterator[Advance]:
    """It is plain text, which a notebook shows with no extension. A quick job shows none."""
    with tqdm(desc=title, total=1.0, bar_format=_BAR, leave=False, delay=1, miniters=0) as bar:

        def advance(share: float, happening: str) -> None:
            bar.set_postfix_str("".join(filter(str.isprintable, happening)), refresh=False)
            bar.update(min(share, 1) - bar.n)

        yield advance


@contextmanager
def no_bar(title: str) -> Iterator[Advance]:
    yield lambda share, happening: None
