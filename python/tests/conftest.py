import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy
import pandas
import pytest

ROOT = Path(__file__).parents[2]
ORDERS = ROOT / "examples/orders.csv"
EXERCISE = ROOT / "examples/exercise.jsonl"
FLIGHTS = ROOT / "examples/flights.csv"


def command(*words):
    done = subprocess.run([sys.executable, "-m", "tracelore", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_printed(table, printed):
    """The table holds what the command printed as CSV."""
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert len(table) == len(rows) > 0
    for ours, theirs in zip(table, rows, strict=True):
        assert list(ours) == list(theirs)
        for name, value in ours.items():
            if value is None or value != value:
                assert theirs[name] == ""
            elif isinstance(value, bool):
                assert theirs[name] == str(value).lower()
            else:
                assert value == (theirs[name] if isinstance(value, str) else float(theirs[name]))


def jobs(cases, seed, odd=0.0):
    """Overlapping jobs that retry a few times, in time order and cut off at both ends. The odd ones skip a check."""
    random = numpy.random.default_rng(seed)
    lengths = 4 + random.geometric(0.4, cases)
    case = numpy.repeat(numpy.arange(cases), lengths)
    place = numpy.arange(len(case)) - numpy.repeat(lengths.cumsum() - lengths, lengths)
    left = numpy.repeat(lengths, lengths) - place
    kind = numpy.select(
        [place == 0, place == 1, left == 2, left == 1], [0, 1, 4, 5], 2 + random.integers(2, size=len(case))
    )
    waited = random.exponential(numpy.array([1, 2, 30, 9, 5, 1])[kind] * 1000).astype(int).cumsum()
    time = waited - numpy.repeat(waited[place == 0] - random.integers(cases * 2000, size=cases), lengths)
    frame = pandas.DataFrame(
        {
            "case": "job-" + pandas.Series(case).astype(str),
            "event": numpy.array(["queue", "start", "fetch", "work", "check", "done"])[kind],
            "time": pandas.Timestamp("2026-03-28", tz="Europe/Paris") + pandas.to_timedelta(time, "ms"),
            "site": numpy.array(["north", "south"])[case % 2],
        }
    )
    kept = (time > 50_000) & (time < cases * 2000) & ~((random.random(cases) < odd)[case] & (kind == 4))
    return frame[kept].sort_values("time", kind="stable", ignore_index=True)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
