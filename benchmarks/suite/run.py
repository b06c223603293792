"""Times every feature through every interface, each beside its peer or its floor.

A row gives kcf's time, and its ratio to the other's. Run it with PYTHONPATH=BUILD/python.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import peer_rows
import program_rows
import python_rows
from table import Table

import kcf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("filters", nargs="*", help="only the rows whose names contain one")
    parser.add_argument("--rounds", type=int, default=3, help="of which a row is the median")
    given = parser.parse_intermixed_args()
    build, data = given.build.resolve(), given.data.resolve()
    for backend in ("cuda", "cpu"):
        if backend in kcf.available_backends():
            command = [build / "bin/library_benchmark", backend, data, *given.filters]
            subprocess.run(command, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        for part in (python_rows, program_rows, peer_rows):
            part.measure(Table(build, data, Path(scratch), given.filters, given.rounds))


if __name__ == "__main__":
    main()
