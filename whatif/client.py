"""Everything that the service does, as Python calls."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx

from whatif.calls.addresses import remote
from whatif.calls.connection import Connection, Json, segment
from whatif.calls.piped import Piped
from whatif.calls.progress import Progress, no_bar, text_bar
from whatif.calls.uploads import Source, form_of
from whatif.errors import WhatifError
from whatif.results.answer import Answer
from whatif.results.decisions import Attribution, Batch, Comparison, Recommendation
from whatif.results.reply import Frames, Reply
from whatif.results.stored import Card, Dataset, Evaluation

Edits = Sequence[Mapping[str, Any]]
Kind = TypeVar("Kind", bound=Reply)


class Client(Connection):
    """A server at `url` or WHATIF_URL, or else the local home.

    Further keywords of a call are the fields of the API's request, and dates may be `date`s.
    Each call waits for its result. Interrupting a training or a batch cancels it.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        home: str | Path | None = None,
        frames: Frames = "polars",
        progress: bool | Progress = True,
        http: httpx.Client | None = None,
    ) -> None:
        """`frames` is the kind of data frame to give. `http` replaces `url` and `key`."""
        if frames not in ("polars", "pandas"):
            raise WhatifError(f"`frames` must be 'polars' or 'pandas', not {frames!r}.")
        if home and (url or key):
            raise WhatifError("Give a local `home` or a server's `url`, not both.")
        http = http or (None if home else remote(url, key))
        super().__init__(
            http or httpx.Client(transport=Piped(home), base_url="http://localhost"),
            progress if callable(progress) else text_bar if progress else no_bar,
        )
        self._frames: Frames = frames

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_data(self, source: Source | None = None, **more: Any) -> Dataset:
        """Read as `add_data` would, or with `name` and `append=True` as `append_data` would."""
        return self._as(Dataset, self.call("POST", "/v1/datasets/check", **form_of(source, more)))

    def add_data(self, name: str, source: Source | None = None, **more: Any) -> Dataset:
        """Store the next version of `name`.

        `source` is a folder, a file, or a data frame of observations. Further keywords are the
        tables `policies`, `regions` and `flows`, as files or frames, and the reading options.
        """
        form = form_of(source, more | {"name": name})
        return self._as(Dataset, self.call("POST", "/v1/datasets", **form))

    def append_data(self, name: str, source: Source | None = None, **more: Any) -> Dataset:
        """Store the newest version with these new or revised rows, as the next."""
        if "@" in name:
            raise WhatifError(f"Rows are added to the newest version. Leave the @ out of {name!r}.")
        path = f"/v1/datasets/{segment(name)}/versions"
        return self._as(Dataset, self.call("POST", path, **form_of(source, more)))

    def dataset(self, name: str) -> Dataset:
        """`name` for the newest version, or `name@N`."""
        return self._as(Dataset, self.get(f"/v1/datasets/{segment(name)}"))

    def datasets(self) -> list[Dataset]:
        return [self._as(Dataset, version) for version in self.get("/v1/datasets")]

    def train(self, dataset: str, **options: Any) -> Card:
        """Train the next version of a model, by default under the dataset's name."""
        result = self.work("/v1/trainings", {"dataset": dataset} | options)["result"]
        return self._as(Card, self.model(result["model"]) | {"training": result})

    def evaluate(self, dataset: str, **options: Any) -> Evaluation:
        """Backtests and placebo checks of a way of training. No model is stored."""
        job = self.work("/v1/evaluations", {"dataset": dataset} | options)
        return self._as(Evaluation, job["result"])

    def model(self, name: str) -> Card:
        """`name` for the champion, or `name@N`."""
        return self._as(Card, self.get(f"/v1/models/{segment(name)}"))

    def models(self, name: str | None = None) -> list[Card]:
        """Every version of that model, or of all."""
        cards = self.get("/v1/models", **({"name": name} if name else {}))
        return [self._as(Card, card) for card in cards]

    def promote(self, version: str) -> Card:
        """Make `name@N` the champion, whether it is newer or older."""
        if "@" not in version:
            raise WhatifError(f"Name a version, such as {version}@2.")
        card = self.model(version)
        self.call("PUT", f"/v1/models/{card['name']}/champion", json={"version": card["version"]})
        return self.model(version)

    def import_model(self, file: str | PathLike[str], name: str | None = None) -> Card:
        """Store an exported model as the next version of its name, or of `name`."""
        with Path(file).open("rb") as opened:
            form = {"name": name} if name else {}
            return self._as(
                Card, self.call("POST", "/v1/models", data=form, files={"file": opened})
            )

    def ask(self, model: str, edits: Edits = (), **scenario: Any) -> Answer:
        """What if the calendar had these edits? With none, it is a forecast."""
        return self.answer({"model": model, "edits": edits} | scenario)

    def answer(self, scenario: Mapping[str, Any]) -> Answer:
        """The same for a whole scenario, such as a plan's or an answer's `request`."""
        return self._as(Answer, self.result("/v1/scenarios", scenario))

    def compare(
        self, /, model: str, options: Mapping[str, Edits] | Edits, **question: Any
    ) -> Comparison:
        """Up to four options, as each one's name and its edits, from the same draws."""
        if isinstance(options, Mapping):
            options = [{"name": name, "edits": edits} for name, edits in options.items()]
        request = {"model": model, "options": options} | question
        return self._as(Comparison, self.result("/v1/comparisons", request))

    def batch(self, /, scenarios: Sequence[Mapping[str, Any]] | None = None, **order: Any) -> Batch:
        """Answer a list of `scenarios`, or a `base` scenario with a `sweep`."""
        listed = {} if scenarios is None else {"scenarios": scenarios}
        return self._as(Batch, self.work("/v1/batches", listed | order))

    def attribute(self, /, model: str, **question: Any) -> Attribution:
        """Share out what the policies in force did."""
        return self._as(Attribution, self.result("/v1/attributions", {"model": model} | question))

    def recommend(self, /, model: str, **question: Any) -> Recommendation:
        """Search among `candidates` for which policies to run, where and when."""
        reply = self.result("/v1/recommendations", {"model": model} | question)
        return self._as(Recommendation, reply)

    def _as(self, kind: type[Kind], reply: Json) -> Kind:
        return kind(reply, self, self._frames)
