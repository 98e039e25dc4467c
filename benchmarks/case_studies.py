"""The paper's Figure 2, from the scenarios in `examples/`: `python -m benchmarks.case_studies`."""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from matplotlib.dates import DateFormatter, MonthLocator
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks.reference import us_panel
from benchmarks.report import FIGURES, table
from model.core.options import TrainingOptions
from model.reports.assemble import assemble
from model.scenarios.answer import Answer
from model.scenarios.request import Scenario
from model.scenarios.resolve import resolve
from model.scenarios.trajectories import BY_DATE, compute
from model.training.checkpoint import load
from model.training.train import train

EXAMPLES = Path(__file__).parents[1] / "examples"
TITLES = {
    "a": "No policies in the three busiest states",
    "b": "The first gathering limits moved",
    "c": "Each of the most frequent policies removed",
    "d": "Gathering limits and travel restrictions reordered",
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, help="a trained model's folder; default: train")
    folder, panel = parser.parse_args().checkpoint, us_panel()
    trained = load(folder) if folder else train(panel, TrainingOptions())
    figure, rows = Figure(figsize=(11, 7), layout="constrained"), []
    for axes, (letter, title) in zip(figure.subplots(2, 2).flat, TITLES.items(), strict=True):
        for file in sorted(EXAMPLES.glob(f"{letter}-*.json")):
            resolved = resolve(Scenario.model_validate_json(file.read_bytes()), panel, trained.card)
            found = compute(resolved, trained.forecaster)
            median, lower, upper = found.by_date[BY_DATE.index("cumulative_effect"), :, 0]
            dates = np.datetime64(resolved.start) + np.arange(len(median))
            axes.plot(dates, median, label=file.stem[2:].replace("-", " "))
            axes.fill_between(dates, lower, upper, alpha=0.15, linewidth=0)
            answer = Answer.model_validate_json(assemble(resolved, found, file.stem))
            rows.append([f"`{file.stem}`", answer.summary["cases"].sentence])
        axes.axhline(0, color="grey", linewidth=0.6)
        axes.set(title=f"({letter}) {title}", ylabel="Cumulative extra US cases, 90% interval")
        axes.xaxis.set(major_locator=MonthLocator(), major_formatter=DateFormatter("%b %Y"))
        axes.yaxis.set_major_formatter(EngFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="upper left")
    figure.savefig(FIGURES / "case-studies.png", dpi=90)
    table(["Example", "Answer"], rows)


if __name__ == "__main__":
    main()
