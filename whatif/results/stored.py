"""Datasets and models."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from whatif.calls.connection import Json, segment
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
        """A row for each policy and outcome. An effect is in the outcome's unit or, where
        `relative` is true, a share of it: -0.1 is 10% less."""
        rows = []
        for each, outcome, named in self._effects():
            relative = self["shown"]["outcomes"][outcome]["relative"]
            effect = each["effect" if relative else "effect_in_unit"][outcome]
            rows.append(named | flat({"effect": effect}, ["effect"]) | {"relative": relative})
        return self._frame(rows, frames)

    def export(self, file: str | PathLike[str]) -> None:
        """Save the model as one zip file, with the data that it was trained on."""
        self._connection.download(f"/v1/models/{segment(self['model'])}/export", Path(file))

    def _headlines(self) -> list[str]:
        standing = "the champion" if self["champion"] else "not the champion"
        return [f"{self['model']}, {standing}: fitted on {self['dataset']} until {self['until']}."]

    def _shown(self) -> Rows:
        told = self["shown"]["outcomes"]
        return [
            named | {"effect": told[outcome]["effects"][each["policy"]]}
            for each, outcome, named in self._effects()
        ]

    def _footnotes(self) -> list[str]:
        return [f"{told['title']}." for told in self["shown"]["outcomes"].values()]

    def _effects(self) -> Iterator[tuple[Json, str, dict[str, Any]]]:
        for outcome in self["outcomes"]:
            for each in self["policies"]:
                grade = each["grades"].get(outcome, each["grade"])
                yield (
                    each,
                    outcome,
                    {"policy": each["policy"], "outcome": outcome, "evidence": grade},
                )


class Evaluation(Reply):
    """Backtests and placebo checks."""

    @property
    def cautions(self) -> list[str]:
        failed = [one["policy"] for one in self["placebos"] if one["passed"] is False]
        return [f"{policy} failed a placebo check." for policy in failed]

    def _headlines(self) -> list[str]:
        return [f"Backtests on {self['dataset']}, each on a period that its fit had not seen."]

    def _shown(self) -> Rows:
        return [
            {
                "outcome": backtest["outcome"],
                "mean error": backtest["overall"]["mae"],
                "mean error of a flat line": backtest["overall"]["naive_mae"],
                "share inside the 90% interval": backtest["overall"]["coverage"],
            }
            for backtest in self["backtests"]
        ]
