"""From the names that users type to places on an axis."""

from collections.abc import Mapping, Sequence

import numpy as np

from model.core.axes import Index
from model.core.errors import InvalidInput, unknown_name
from model.core.names import fold


class Lookup:
    def __init__(
        self, kind: str, names: Sequence[str], groups: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """A name of `groups` stands for its members, unless it is also one of `names`."""
        self.names = tuple(names)
        self._kind = kind
        places = {name: index for index, name in enumerate(names)}
        self._members = {
            group: found
            for group, members in (groups or {}).items()
            if (found := [places[member] for member in members if member in places])
        }
        self._members |= {name: [index] for name, index in places.items()}
        self._folded = {fold(name): name for name in [*self._members, *names]}

    def spelt(self, name: str, field: str) -> str:
        """A name or a group's, as the data spells it."""
        if name in self._members:
            return name
        if (known := self._folded.get(fold(name))) is None:
            raise unknown_name(self._kind, name, self._members, field)
        return known

    def one(self, name: str, field: str) -> int:
        """Of an axis without groups."""
        return self._members[self.spelt(name, field)][0]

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
        found = {index for name in names for index in self._members[self.spelt(name, field)]}
        return np.array(sorted(found), np.int64)

    def of(self, indices: Index) -> list[str]:
        return [self.names[index] for index in indices.tolist()]
