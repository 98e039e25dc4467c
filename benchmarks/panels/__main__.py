"""Planted laws in five real panels: `python -m benchmarks.panels`. It needs the `benchmarks` extra.

Seeds under 1,000 were used to develop the model.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.panels import peers
from benchmarks.panels.answers import effects, panel_of
from benchmarks.panels.laws import DESIGNS, SERIES, plant, read
from benchmarks.reference import data_folder
from benchmarks.report import table

FOLDER = data_folder() / "upstream" / "synth-inference" / "synthdid" / "data"
PEERS = ("Synthetic DiD", "Two-way", "Callaway-Sant'Anna", "TROP, no factors", "TROP")
BLOCKS = [design for design in DESIGNS if design.timing == "block"]


def errors(series: str, given: argparse.Namespace) -> Iterator[dict[str, object]]:
    values = read(FOLDER, series)
    decay = peers.tuned_trop([plant(values, series, d, seed) for d in BLOCKS for seed in range(4)])
    for design in DESIGNS:
        for number in range(given.draws):
            law = plant(values, series, design, given.seed + number, given.size)
            drawn = effects(panel_of(law))[law.on].mean(0)
            lower, median, upper = np.quantile(drawn, [0.05, 0.5, 0.95])
            plain = (peers.synthetic_did, peers.two_way, peers.callaway_santanna)
            theirs = [peers.error(peer, law) for peer in plain]
            penalties = [peers.NO_FACTORS, peers.FACTORS][: 1 + (number < given.trop)]
            theirs += [
                peers.error(peers.trop, law, *decay, p) for p in penalties if design in BLOCKS
            ]
            yield {
                "Series": series,
                "Design": str(design),
                "Effect": law.shape,
                "ours": median - law.truth,
                "held": lower <= law.truth <= upper,
            } | dict(zip(PEERS, theirs, strict=False))


def summary(laws: pl.DataFrame) -> list[object]:
    """Ratios of RMSE within each series and design, and then their geometric mean."""
    ratios = []
    for peer in PEERS:
        ratio = (pl.col("ours").pow(2).sum() / pl.col(peer).pow(2).sum()).sqrt()
        cells = laws.drop_nulls(peer).group_by("Series", "Design").agg(ratio)["ours"]
        ratios.append(f"{np.exp(cells.log().mean()):.2f}" if len(cells) else "")
    return [len(laws), *ratios, f"{laws['held'].mean():.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=18, help="of each series and design")
    parser.add_argument("--trop", type=int, default=2, help="draws that TROP fits with factors")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--size", type=float, default=1, help="a factor on every effect")
    parser.add_argument("--keep", help="a CSV file for every law's errors")
    given = parser.parse_args()
    rows = [row for series in SERIES for row in errors(series, given)]
    laws = pl.DataFrame(rows, dict.fromkeys(rows[0]) | dict.fromkeys(PEERS, pl.Float64))
    if given.keep:
        laws.write_csv(given.keep)
    for by in ("Series", "Design", "Effect"):
        parts = [[name, *summary(part)] for (name,), part in laws.group_by(by, maintain_order=True)]
        table([by, "Laws", *PEERS, "Hold the truth"], [*parts, ["All", *summary(laws)]])


if __name__ == "__main__":
    main()
