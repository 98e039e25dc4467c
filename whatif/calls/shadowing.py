"""Importing this project's `model` package where a user has a `model.py` of their own."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from pkgutil import iter_modules

_BESIDE = Path(__file__).parents[2]


@contextmanager
def own_model(*, whole: bool = False) -> Iterator[None]:
    """Within it `model` is this project's. Afterwards it is the user's again.

    With `whole`, imports that are made later find their packages already loaded.
    """
    ours, theirs = PathFinder.find_spec("model", [str(_BESIDE)]), sys.modules.get("model")
    found = getattr(theirs, "__spec__", None) if theirs else find_spec("model")
    if not ours or (found and found.origin == ours.origin):
        yield
        return
    sys.modules["model"] = module_from_spec(ours)
    try:
        for part in iter_modules([str(_BESIDE / "model")]) if whole else ():
            import_module(f"model.{part.name}")
        yield
    finally:
        del sys.modules["model"]
        if theirs:
            sys.modules["model"] = theirs
