"""Replies that cover several scenarios."""

from os import PathLike
from pathlib import Path
from typing import Any

from whatif.calls.saving import table_format
from whatif.results.reply import Frames, Reply, Rows, flat


class Batch(Reply):
    """A batch's finished job."""

    @property
    def failed(self) -> int:
        """How many scenarios could not be answered. Their rows have an `error`."""
        return int(self["result"]["failed"])

    def rows(self, **page: int) -> Rows:
        """As dictionaries. `offset` and `limit` count scenarios."""
        return list(self._connection.get(self._path, format="json", **page))

    def table(self, *, frames: Frames | None = None) -> Any:
        """A row for each scenario and outcome."""
        return self._frame(self._connection.content(self._path, format="parquet"), frames)

    def save_table(self, file: str | PathLike[str]) -> None:
        self._connection.download(self._path, Path(file), format=table_format(Path(file)))

    @property
    def _path(self) -> str:
        return f"/v1/batches/{self['id']}/results"

    def _headlines(self) -> list[str]:
        counts = f"{self['result']['scenarios']:,} scenarios, of which {self.failed:,} failed."
        why = " Its column `error` says why a scenario failed." * bool(self.failed)
        return [f"{counts} `table()` gives the results.{why}"]


class Comparison(Reply):
    def table(self, *, frames: Frames | None = None) -> Any:
        """A row for each option and outcome, against the record."""
        rows = [
            {"option": option, "outcome": outcome, "probability_best": each["probability_best"]}
            | flat(each, ["scenario", "effect"])
            for option, outcome, each in self._summaries()
        ]
        return self._frame(rows, frames)

    def differences(self, *, frames: Frames | None = None) -> Any:
        """A row for each outcome and pair of options, from paired draws."""
        kept = ("outcome", "option", "against", "probability_of_decrease")
        rows = [{k: d[k] for k in kept} | flat(d, ["effect"]) for d in self["differences"]]
        return self._frame(rows, frames)

    def save_brief(
        self, file: str | PathLike[str], outcome: str | None = None, *, per_100k: bool = False
    ) -> None:
        self._save_brief(f"/v1/comparisons/{self['id']}/brief", Path(file), outcome, per_100k)

    @property
    def cautions(self) -> list[str]:
        return [f"{o['name']}: {each['text']}" for o in self["options"] for each in o["cautions"]]

    def _summaries(self) -> list[tuple[str, str, Any]]:
        return [(o["name"], *each) for o in self["options"] for each in o["summary"].items()]

    def _headlines(self) -> list[str]:
        return list(self["sentences"].values())

    def _shown(self) -> Rows:
        return [
            {"option": option, "outcome": outcome, "effect": each["figures"].get("effect")}
            | {"chance of being best": each["figures"].get("probability_best")}
            for option, outcome, each in self._summaries()
        ]


class Attribution(Reply):
    def table(self, *, frames: Frames | None = None) -> Any:
        """A row for each outcome and policy. The means of the shares add up to the total's."""
        rows = [
            named | {"shapley_mean": s["shapley"]["mean"]} | flat(s, ["shapley", "main_effect"])
            for named, s in self._shares()
        ]
        return self._frame(rows, frames)

    def _shares(self) -> list[tuple[dict[str, Any], Any]]:
        return [
            ({"outcome": outcome, "policy": share["policy"], "evidence": share["grade"]}, share)
            for outcome, each in self["outcomes"].items()
            for share in each["count"]["policies"]
        ]

    def _headlines(self) -> list[str]:
        return [self.get("question", "What each policy did.")]

    def _shown(self) -> Rows:
        return [named | {"share": s["shapley"].get("figure")} for named, s in self._shares()]


class Recommendation(Reply):
    @property
    def scenarios(self) -> list[dict[str, Any]]:
        """The plans, best first, each ready for `client.answer`."""
        return [plan["scenario"] for plan in self["plans"]]

    def table(self, *, frames: Frames | None = None) -> Any:
        """A row for each plan, best first."""
        kept = ("policies", "cost", "probability_of_beating_baseline")
        rows = [{k: p[k] for k in kept} | flat(p, ["total", "effect"]) for p in self["plans"]]
        return self._frame(rows, frames)

    def _headlines(self) -> list[str]:
        return [self[key] for key in ("question", "sentence") if key in self]

    def _shown(self) -> Rows:
        return [
            {"plan": rank, "policies": ", ".join(plan["policies"])}
            | {key: plan.get("figures", {}).get(key) for key in ("cost", "effect")}
            for rank, plan in enumerate(self["plans"], 1)
        ]

    def _footnotes(self) -> list[str]:
        edits = [f"Plan 1: {edit}." for plan in self["plans"][:1] for edit in plan.get("edits", ())]
        left_out = [f"Left out {one['policy']}. {one['reason']}" for one in self["left_out"]]
        return [*edits, *left_out, *super()._footnotes()]
