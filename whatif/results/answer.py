"""The answer to one scenario."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whatif.calls.saving import table_format
from whatif.errors import WhatifError
from whatif.results.reply import Frames, Interval, Reply, Rows, flat

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_TOTALS = ("baseline", "scenario", "effect", "relative_effect")


class Answer(Reply):
    @property
    def outcomes(self) -> list[str]:
        return list(self["summary"])

    @property
    def sentence(self) -> str:
        """For the first outcome."""
        return str(self["summary"][self.outcomes[0]]["sentence"])

    def effect(self, outcome: str | None = None) -> Interval:
        """Scenario minus baseline, over the window."""
        return Interval.of(self["summary"][self._outcome(outcome)]["effect"])

    def totals(self, *, frames: Frames | None = None) -> Any:
        """A row for each outcome."""
        rows = [{"outcome": name} | flat(each, _TOTALS) for name, each in self["summary"].items()]
        return self._frame(rows, frames)

    def series(self, outcome: str | None = None, *, frames: Frames | None = None) -> Any:
        """A row for each date, over the answer's regions together."""
        series = self["series"][self._outcome(outcome)]
        columns = {name: series[name] for name in ("date", "observed")}
        return self._frame(columns | flat(series, [*_TOTALS[:3], "cumulative_effect"]), frames)

    def table(self, regions: Sequence[str] = (), *, frames: Frames | None = None) -> Any:
        """A row for each region, date and outcome."""
        chosen = [regions] if isinstance(regions, str) else list(regions)
        content = self._connection.content(self._path("table"), format="parquet", region=chosen)
        return self._frame(content, frames)

    def plot(self, outcome: str | None = None) -> "Figure":
        """The baseline and the scenario with their 90% intervals, as a Plotly figure."""
        from whatif.results.plot import curves

        return curves(self, self._outcome(outcome))

    def save_table(self, file: str | PathLike[str]) -> None:
        """As .csv, .parquet, .json or .xlsx."""
        self._connection.download(self._path("table"), Path(file), format=table_format(Path(file)))

    def save_hubverse(self, file: str | PathLike[str]) -> None:
        """Weekly quantiles, as hubverse model output."""
        format = table_format(Path(file))
        self._connection.download(self._path("hubverse"), Path(file), format=format)

    def save_brief(
        self, file: str | PathLike[str], outcome: str | None = None, *, per_100k: bool = False
    ) -> None:
        """One self-contained HTML page, which leads with `outcome`."""
        self._save_brief(self._path("brief"), Path(file), outcome, per_100k)

    def _path(self, part: str) -> str:
        return f"/v1/scenarios/{self['id']}/{part}"

    def _outcome(self, name: str | None) -> str:
        found = "_".join(name.casefold().split()) if name else self.outcomes[0]
        if found not in self.outcomes:
            raise WhatifError(f"No outcome {name!r}. Choose from {', '.join(self.outcomes)}.")
        return found

    def _headlines(self) -> list[str]:
        return [each["sentence"] for each in (*self["summary"].values(), *self.get("rules", ()))]

    def _shown(self) -> Rows:
        """A column for each outcome. Not every outcome has every figure."""
        units = [summary["unit"] for summary in self["summary"].values()]
        rows: dict[str, dict[str, Any]] = {}
        for unit, summary in zip(units, self["summary"].values(), strict=True):
            cells = {figure["label"]: figure for figure in summary["figures"].values()}
            for label, cell in ({"Evidence": summary["grade"]} | cells).items():
                if cell:
                    rows.setdefault(label, {"": label} | dict.fromkeys(units))[unit] = cell
        return list(rows.values())
