"""Prints the table of timings in docs/benchmarks.md, a row as soon as it is measured."""

import argparse
import os
import re
import sys
from pathlib import Path

from .jobs import JOBS, Call, Job
from .workspace import Figure, Refused, Workspace

SHAPES = {
    "short": "Short cases",
    "one": "One case",
    "types": "1,000 types",
    "zero": "No delays",
    "different": "All different",
}
REPEATED_UNDER_SECONDS = 0.5
IDLE_OVER_SECONDS = 1


def best(place: Workspace, job: Job, work: str | Call) -> Figure:
    first = place.run(work)
    # Preparing a Python call takes far longer than the call, so it is repeated only to be fair in a comparison.
    is_repeated = job.peer is not None or (isinstance(work, str) and first.seconds < REPEATED_UNDER_SECONDS)
    return min([first, *(place.run(work) for _ in range(2 * is_repeated))])


def cell(place: Workspace, job: Job, work: str | Call) -> str:
    try:
        figure = best(place, job, work)
    except Refused as refusal:
        print(f"{place.folder.name}: {refusal}", file=sys.stderr)
        return "refused"
    is_serial = figure.seconds > IDLE_OVER_SECONDS and figure.processor_seconds < 1.3 * figure.seconds
    decimals = 4 if figure.seconds < 0.001 else 3 if figure.seconds < 0.1 else 2 if figure.seconds < 1 else 1
    return f"{figure.seconds:.{decimals}f}{'†' * (is_serial and os.cpu_count() != 1)} / {figure.megabytes:.0f}"


def row(job: Job, root: Path, sizes: list[int], shapes: list[str]) -> list[str]:
    usual = [Workspace(root, "usual", events) for events in sizes]
    awkward = [cell(Workspace(root, shape, sizes[-1]), job, job.work) if job.on_all_shapes else "" for shape in shapes]
    own = [cell(place, job, job.work) for place in usual]
    return [job.name, *own, *awkward, f"{job.peer[0]} {cell(usual[-1], job, job.peer[1])}" if job.peer else ""]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("jobs", nargs="?", default="", help="a regular expression that picks rows by name")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 100_000, 1_000_000], metavar="EVENTS")
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, default=[*SHAPES], help="are timed at the last size")
    parser.add_argument("--folder", type=Path, default=Path("target/benchmark"), help="keeps the logs and models")
    options = parser.parse_args()
    head = ["Job", *(f"{events:,}" for events in options.sizes), *(SHAPES[shape] for shape in options.shapes), "Peer"]
    print("|", " | ".join(head), "|\n" + "|---" * len(head) + "|")
    for job in JOBS:
        if re.search(options.jobs, job.name):
            print("|", " | ".join(row(job, options.folder, options.sizes, options.shapes)), "|", flush=True)


main()
