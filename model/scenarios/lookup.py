"""From the names that users type to places on an axis."""

from collections.abc import Sequence

import numpy as np

from model.core.axes import Index
from model.core.errors import InvalidInput, unknown_name
from model.core.names import fold


class Lookup:
    def __init__(self, kind: str, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._kind = kind
        self._exact = {name: index for index, name in enumerate(names)}
        self._folded = {fold(name): index for index, name in enumerate(names)}

    def one(self, name: str, field: str) -> int:
        index = self._exact.get(name)
        if index is None and (index := self._folded.get(fold(name))) is None:
            raise unknown_name(self._kind, name, self.names, field)
        return index

    def each(self, names: Sequence[str], field: str) -> list[int]:
        """In the order given, where a repeat could only be a mistake."""
        indices: dict[int, None] = {}
        for name in names:
            if (index := self.one(name, field)) in indices:
                raise InvalidInput(f"{name!r} is listed twice. List each once.", field, name)
            indices[index] = None
        return list(indices)

    def some(self, names: Sequence[str] | None, field: str) -> Index:
        """Each once, in the axis's order. No names stands for all."""
        if names is None:
            return np.arange(len(self.names))
        return np.array(sorted({self.one(name, field) for name in names}), np.int64)

    def of(self, indices: Index) -> list[str]:
        return [self.names[index] for index in indices.tolist()]
