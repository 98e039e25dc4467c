import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.command import App
from app.cli.options import spread
from app.cli.terminal import say
from app.cli.truth import true_removals
from model.core.errors import InvalidInput
from model.ingest.export import write_folder
from model.ingest.note import counted
from model.simulators import epidemic, tumour
from model.simulators.tumour.cohort import Cohort

TRUTH_DAYS = 28

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty one.")]

app = App("Write a dataset whose true effects are known, with the truth beside its tables.")


@app.action("epidemic")
@spread
def write_world(folder: Folder, *, spec: epidemic.WorldSpec) -> None:
    """Regions whose governments react to their cases.

    A setting that has no default is drawn from the seed.
    """
    _require_empty(folder)
    world = epidemic.simulate(spec)
    write_folder(world.panel, folder, world.regions)
    # By the last weeks of an epidemic, every policy has had time to switch.
    first = max(world.panel.steps - world.panel.steps_in(TRUTH_DAYS), world.panel.steps // 2)
    _write_truth(folder, world, first, world.panel.steps - 1, {"planted": asdict(world.truth)})


@app.action("tumour")
@spread
def write_cohort(folder: Folder, *, spec: tumour.CohortSpec) -> None:
    """Patients whose larger tumours are likelier to be treated."""
    _require_empty(folder)
    cohort = tumour.simulate(spec)
    write_folder(cohort.panel, folder)
    # Most tumours are gone by the last weeks.
    steps = cohort.panel.steps
    _write_truth(folder, cohort, steps // 4, min(steps // 4 + 7, steps) - 1, {})


def _require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InvalidInput(f"{folder} is not empty. Name a new folder, so that nothing is lost.")


def _write_truth(
    folder: Path, world: epidemic.World | Cohort, first: int, last: int, facts: dict[str, Any]
) -> None:
    panel = world.panel
    start, end = panel.date_of(first), panel.date_of(last)
    true_removals(world, panel.policies, start, end).write_csv(folder / "truth.csv")
    facts = {"settings": world.spec.model_dump(exclude_none=True)} | facts
    (folder / "truth.json").write_text(json.dumps(facts, indent=2) + "\n")
    say(f"Wrote {folder}: {counted(len(panel.regions), 'region')}, {panel.first} to {panel.last}.")
    say(f"  Policies: {', '.join(panel.policies)}")
    say(f"  truth.csv has the true effect of removing each from {start} to {end}.")
