"""Datasets and models."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from whatif.calls.connection import segment
from whatif.errors import WhatifError
from whatif.results.reply import Frames, Reply, Rows, flat


class Dataset(Reply):
    """What was found in some files: a stored version, or the result of a check."""

    @property
    def notes(self) -> list[str]:
        return [note["message"] for note in self["notes"]]

    @property
    def cautions(self) -> list[str]:
        return self.notes

    def series(self, regions: Sequence[str] = (), *, frames: Frames | None = None) -> Any:
        """A row for each date, over those regions or groups together."""
        chosen = [regions] if isinstance(regions, str) else list(regions)
        series = self._connection.get(f"{self._path}/series", region=chosen)
        return self._frame({"date": series["date"]} | series["values"], frames)

    def regions(self, *, frames: Frames | None = None) -> Any:
        return self._frame(self._connection.get(self._path)["regions"], frames)

    def calendar(self, *, frames: Frames | None = None) -> Any:
        """A row for each span of a policy in a region."""
        return self._frame(self._connection.get(self._path)["spans"], frames)

    @property
    def _path(self) -> str:
        if "dataset" not in self:
            raise WhatifError("These files were only checked. Store them with `add_data` first.")
        return f"/v1/datasets/{segment(self['dataset'])}"

    def _headlines(self) -> list[str]:
        return [
            f"{self.get('dataset', 'Not stored')}: {self['region_count']:,} regions by "
            f"{self['step']}, from {self['first']} to {self['last']}.",
            f"Policies: {', '.join(self['policies']) or 'none'}.",
        ]

    def _shown(self) -> Rows:
        return [{"column": name, "kind": self["kinds"].get(name)} for name in self["columns"]]


class Card(Reply):
    """A model's card."""

    @property
    def cautions(self) -> list[str]:
        return list(filter(None, [self.get("retrain"), *self.get("findings", ())]))

    def table(self, *, frames: Frames | None = None) -> Any:
        """A row for each policy and outcome, with its effect and its evidence."""
        return self._frame(self._shown(), frames)

    def export(self, file: str | PathLike[str]) -> None:
        """Save the model as one zip file, with the data that it was trained on."""
        self._connection.download(f"/v1/models/{segment(self['model'])}/export", Path(file))

    def _headlines(self) -> list[str]:
        standing = "the champion" if self["champion"] else "not the champion"
        return [f"{self['model']}, {standing}: fitted on {self['dataset']} until {self['until']}."]

    def _shown(self) -> Rows:
        return [
            {"policy": each["policy"], "outcome": outcome}
            | {"evidence": each.get("grades", {}).get(outcome, each["grade"])}
            | flat({"effect": effect}, ["effect"])
            for each in self["policies"]
            for outcome, effect in each["effect"].items()
        ]
