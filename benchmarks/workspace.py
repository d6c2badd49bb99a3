"""Runs jobs in a folder for one shape and size, and makes the files that they need."""

import os
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from .jobs import JOBS, Call

PROGRAM = Path(os.environ.get("TRACELORE", "target/release/tracelore")).resolve()
LINES_FOR_A_UNIT = 230
TIMER = """
import sys, time
exec(sys.argv[1])
begun = time.perf_counter(), time.process_time()
exec(sys.argv[2])
print(time.perf_counter() - begun[0], time.process_time() - begun[1], file=sys.stderr)
"""


class Refused(Exception):
    """The job ended with this message."""


@dataclass(frozen=True, order=True)
class Figure:
    """What one run cost."""

    seconds: float
    processor_seconds: float
    megabytes: float


def measure(words: list[str], output: Path | str = os.devnull) -> tuple[Figure, str]:
    """The cost of a whole process, and the last line of its standard error."""
    with open(output, "wb") as out:
        begun = time.perf_counter()
        with subprocess.Popen(words, stdout=out, stderr=subprocess.PIPE, text=True) as child:
            assert child.stderr
            last = "".join(child.stderr.read().splitlines()[-1:])
            _, status, usage = os.wait4(child.pid, 0)
            seconds, child.returncode = time.perf_counter() - begun, status
    if status:
        raise Refused(last)
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Figure(seconds, usage.ru_utime + usage.ru_stime, kilobytes / 1024), last


class Workspace:
    """The logs of one shape and size, and the models learned from them."""

    def __init__(self, root: Path, shape: str, events: int) -> None:
        self.folder, self.shape, self.events = root / f"{shape}-{events}", shape, events
        self.folder.mkdir(parents=True, exist_ok=True)

    def run(self, work: str | Call) -> Figure:
        if isinstance(work, str):
            return measure([str(PROGRAM), *map(self.fill, shlex.split(work))])[0]
        whole, clock = measure([sys.executable, "-c", TIMER, self.fill(work.before), self.fill(work.timed)])
        seconds, processor_seconds = map(float, clock.split())
        return Figure(seconds, processor_seconds, whole.megabytes)

    def fill(self, text: str) -> str:
        return re.sub(r"\{(.+?)\}", lambda name: self.word(name[1]), text)

    def word(self, name: str) -> str:
        """The path of a file, which is made first unless the job is to write it."""
        if name == "cases":
            return str(self.events // 20)
        path = self.folder / name.removeprefix("new.")
        if not (name.startswith(("new.", "out.")) or path.exists()):
            self.make(path)
        return str(path)

    def make(self, path: Path) -> None:
        if path.stem in ("log", "later"):
            measure([sys.executable, "-m", "benchmarks.logs", self.shape, str(self.events), str(path)])
        elif path.stem == "exercise":
            measure([str(PROGRAM.parent / "examples/exercise"), str(max(20, self.events // LINES_FOR_A_UNIT))], path)
        else:
            self.run(next(job.work for job in JOBS if f"{{new.{path.name}}}" in str(job.work)))
