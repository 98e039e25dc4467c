"""All speed figures as one table: `python -m benchmarks.speed [PART ...]`.

Run it on a machine that is otherwise idle. It needs `redis-server` and `wrk`.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import table
from benchmarks.speed import engine, peers, scale, service, sharing, waits

PARTS = {
    "engine": lambda _: engine.rows(),
    "service": service.rows,
    "sharing": sharing.rows,
    "scale": scale.rows,
    "waits": waits.rows,
    "peers": lambda _: peers.rows(),
}


def rows(parts: list[str]) -> Iterator[tuple[str, str]]:
    for part in parts:
        with TemporaryDirectory() as folder:
            yield from PARTS[part](Path(folder))


parser = ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
table(["What", "Measured"], rows(parser.parse_args().parts or list(PARTS)))
