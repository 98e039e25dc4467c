import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from app.cli.commands.truth import World, true_removals, write_world
from app.cli.parsing.command import App
from app.cli.parsing.options import spread
from app.cli.terminal import say
from model.core.errors import InvalidInput
from model.core.words import counted
from model.simulators import epidemic, policy, tumour

TRUTH_DAYS = 28

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty one.")]

app = App("Write a dataset whose true effects are known, with the truth beside its tables.")


@app.action("epidemic")
@spread
def write_epidemic(folder: Folder, *, spec: epidemic.WorldSpec) -> None:
    """Regions whose governments react to their cases.

    A setting that has no default is drawn from the seed.
    """
    _require_empty(folder)
    world = epidemic.simulate(spec)
    # By the last weeks of an epidemic, every policy has had time to switch.
    first = max(world.panel.steps - world.panel.steps_in(TRUTH_DAYS), world.panel.steps // 2)
    _write(folder, world, first, world.panel.steps - 1, {"planted": asdict(world.truth)})


@app.action("policy")
@spread
def write_laws(folder: Folder, *, spec: policy.PolicySpec) -> None:
    """Regions that pass laws, with no contagion: yearly smoking rates, by default.

    A setting that has no default is drawn from the seed.
    """
    _require_empty(folder)
    world = policy.simulate(spec)
    first = max(int(world.panel.calendar.any(axis=(1, 2)).argmax()), 1)
    _write(folder, world, first, world.panel.steps - 1, {"planted": list(map(asdict, world.laws))})


@app.action("tumour")
@spread
def write_cohort(folder: Folder, *, spec: tumour.CohortSpec) -> None:
    """Patients whose larger tumours are likelier to be treated."""
    _require_empty(folder)
    cohort = tumour.simulate(spec)
    # Most tumours are gone by the last weeks.
    steps = cohort.panel.steps
    _write(folder, cohort, steps // 4, min(steps // 4 + 7, steps) - 1, {})


def _require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InvalidInput(f"{folder} is not empty. Name a new folder, so that nothing is lost.")


def _write(folder: Path, world: World, first: int, last: int, facts: dict[str, Any]) -> None:
    write_world(world, folder)
    panel = world.panel
    start, end = panel.grid.first_date_in(first), panel.date_of(last)
    true_removals(world, panel.policies, start, end).write_csv(folder / "truth.csv")
    facts = {"settings": world.spec.model_dump(exclude_none=True)} | facts
    (folder / "truth.json").write_text(
        json.dumps(facts, indent=2, default=np.ndarray.tolist) + "\n"
    )
    say(f"Wrote {folder}: {counted(len(panel.regions), 'region')}, {panel.first} to {panel.last}.")
    say(f"  Policies: {', '.join(panel.policies)}")
    say(f"  truth.csv has the true effect of removing each from {start} to {end}.")
