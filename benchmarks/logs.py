"""Writes the synthetic logs that are timed: `python -m benchmarks.logs SHAPE EVENTS FILE`.

It is a process of its own, since a child's peak memory counts that of its parent.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy
import polars
from polars import col

STATES = 12
START_MS = 1_700_000_000_000
WORDS = ["order", "parcel", "invoice", "ticket", "batch", "payment"]
VERBS = ["opened", "checked", "moved", "held", "closed"]


def simulate(shape: str, events: int, seed: int) -> polars.DataFrame:
    """Interleaved cases of a random timed automaton, with a label for each event and one for each case."""
    system, chance = numpy.random.default_rng(7), numpy.random.default_rng(seed)
    types, choices = (1000, 120) if shape == "types" else (30, 30 if shape == "different" else 3)
    emits = numpy.array([system.choice(types, choices, replace=False) for _ in range(STATES)])
    targets, pace = system.integers(STATES, size=emits.shape), system.uniform(6, 11, size=emits.shape)
    starts = chance.random(events) < {"short": 1 / 3, "one": 0}.get(shape, 1 / 20)
    starts[0] = True
    picks = (chance.random(events) ** (1 if shape == "different" else 2) * choices).astype(int)
    states, state, leads_to = [], 0, targets.tolist()
    for is_start, pick in zip(starts.tolist(), picks.tolist(), strict=True):
        states.append(0 if is_start else state)
        state = leads_to[states[-1]][pick]
    delays = numpy.exp(chance.normal(pace[states, picks], 0.5)).astype(int) * (shape != "zero")
    kinds = [f"{WORDS[kind % 6]}_{VERBS[kind // 6 % 5]}{'' if types == 30 else kind}" for kind in range(types)]
    columns = {
        "number": starts.cumsum(),
        "kind": emits[states, picks],
        "delay": delays,
        "state": targets[states, picks],
    }
    milliseconds = START_MS + col("number") * 20_000 + col("delay").cum_sum().over("number")
    rows = polars.DataFrame(columns).select(
        case=polars.format("job-{}", "number"),
        event=col("kind").replace_strict(range(types), kinds),
        time=milliseconds.cast(polars.Datetime("ms")),
        phase=polars.format("phase {}", col("state") % 3),
        outcome=(col("state").last().over("number") % 2 == 0),
    )
    return rows.sort("time", maintain_order=True)


def lines(template: str, *columns: str | polars.Expr, around: tuple[str, str] = ("", "")) -> "Writer":
    """A writer of one line for each row."""

    def write(rows: polars.DataFrame, path: Path) -> None:
        body = "\n".join(rows.select(polars.format(template, *columns)).to_series())
        path.write_text(f"{around[0]}{body}\n{around[1]}")

    return write


def blocks(line: polars.Expr, between: str, head: polars.Expr) -> "Writer":
    """A writer of one block of lines for each case."""

    def write(rows: polars.DataFrame, path: Path) -> None:
        cases = rows.group_by("case", maintain_order=True).agg(body=line.str.join(between))
        path.write_text("".join(cases.select(head + col("body") + "\n\n").to_series()))

    return write


Writer = Callable[[polars.DataFrame, Path], object]
STAMP, MESSAGE = col("time").dt.to_string("%FT%T%.3f"), col("event").str.replace("_", " ")
LETTER = (col("event").rank("dense") % 20).replace_strict(range(20), list("ACDEFGHIKLMNPQRSTVWY"))
# The formats that Tracelore does not write, or not from these events.
WRITERS: dict[str, Writer] = {
    ".csv": polars.DataFrame.write_csv,
    ".json": polars.DataFrame.write_json,
    ".xlsx": polars.DataFrame.write_excel,
    ".logfmt": lines('time={} case={} event="{}"', STAMP, "case", "event"),
    ".log": lines("{} INFO [main] {} for job_id={} in {}", STAMP, MESSAGE, "case", "phase"),
    ".conll": blocks(col("event") + " " + col("phase").str.tail(1), "\n", polars.lit("")),
    ".fasta": blocks(LETTER, "", ">" + col("case") + "\n"),
    ".xml": lines(
        '<Event><Time>{}</Time><PrimaryObject ID="{}"><Type>Aircraft</Type></PrimaryObject><Action>{}</Action></Event>',
        (col("time").dt.epoch("ms") - START_MS) / 1000,
        "case",
        polars.when(col("case").is_first_distinct())
        .then(polars.lit("HasEnteredTheArea"))
        .otherwise(
            col("phase").replace_strict([f"phase {n}" for n in range(3)], ["HasTakenOff", "HasFired", "HasLanded"])
        ),
        around=("<TacviewDebriefing><Events>\n", "</Events></TacviewDebriefing>\n"),
    ),
}

if __name__ == "__main__":
    shape, events, path = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
    WRITERS[path.suffix](simulate(shape, events, seed=int(path.stem == "later")), path)
