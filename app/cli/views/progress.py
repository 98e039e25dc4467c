"""A progress bar on a terminal, and a line for every tenth of the work in a log."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from app.cli.terminal import console, plain, tell
from whatif.calls.progress import Advance


@contextmanager
def progress_bar(title: str) -> Iterator[Advance]:
    screen, tenths = console(stderr=True), 0
    state = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    bar = Progress(
        TextColumn(title),
        BarColumn(14),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False, table_column=state),
        console=screen,
        transient=True,
        expand=True,
        disable=not screen.is_terminal,
        refresh_per_second=4,
    )
    task = bar.add_task("", total=1)

    def advance(share: float, happening: str) -> None:
        nonlocal tenths
        bar.update(task, completed=share, description=plain(happening).plain)
        if bar.disable and int(10 * share) > tenths:
            tenths = int(10 * share)
            tell(f"{title} {share:.0%}: {happening}")

    with bar:
        yield advance
