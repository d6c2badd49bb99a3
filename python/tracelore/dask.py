"""Logs that outgrow one machine. It needs `tracelore[dask]`, and runs on whichever Dask client is current.

The workers hold the events. This process holds a few numbers for each case, and gets the results.
"""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections.abc import Sequence
from typing import Any, TypeVar, Unpack

import dask.dataframe
import numpy
import pandas
import pyarrow
import pyarrow.parquet
from dask.base import compute, persist
from dask.delayed import delayed

from . import _native
from ._input import Data, Reading, arrow_table
from .detection import Detection, Profile
from .errors import UnsuitableError, UsageError
from .generative import Generative
from .table import Table

_ROW = "tracelore:row"
_HEAD_ROWS = 1000
_G = TypeVar("_G", bound=Generative)


def _parcels(pieces: dict[Any, bytes]) -> pandas.DataFrame:
    contents = pandas.Series(list(pieces.values()), dtype=pandas.ArrowDtype(pyarrow.large_binary()))
    return pandas.DataFrame({"shard": numpy.array(list(pieces), numpy.int64), "rows": contents})


def _split(part: pandas.DataFrame, case: str, start: int, shards: int) -> pandas.DataFrame:
    """A compressed parcel of a partition's rows for each shard, which is far less to shuffle than the rows."""
    table = arrow_table(part.reset_index(drop=True)).replace_schema_metadata()
    table = table.append_column(_ROW, pyarrow.array(numpy.arange(start + 1, start + 1 + len(part), dtype=numpy.uint32)))
    homes, pieces = _native.case_keys(table.select([case])) % shards, {}
    for shard, rows in pandas.Series(homes).groupby(homes).indices.items():
        sink = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(table.take(rows), sink, compression="zstd", write_statistics=False)
        pieces[shard] = sink.getvalue().to_pybytes()
    return _parcels(pieces)


def _shard(parcels: pandas.DataFrame, plan: str, group_by: str | None) -> bytes:
    pieces = [
        pyarrow.parquet.ParquetFile(pyarrow.BufferReader(piece)).read(use_threads=False) for piece in parcels["rows"]
    ]
    pieces.sort(key=lambda piece: piece[_ROW][0].as_py())
    nothing = pyarrow.table({_ROW: pyarrow.array([], "uint32")})
    table = pyarrow.concat_tables(pieces or [nothing], promote_options="permissive")
    return _native.shard(table.drop_columns(_ROW), table[_ROW].to_numpy(), plan, group_by)


def _answer(shard: bytes, question: bytes) -> bytes:
    return _native.answer(shard, question)


@dataclasses.dataclass
class _Shards:
    """Bytes that the workers hold, each of which answers its own questions."""

    held: Sequence[Any]

    def ask(self, questions: list[bytes]) -> list[bytes]:
        return list(compute(*map(delayed(_answer), self.held, questions)))

    def keep(self, questions: list[bytes]) -> _Shards:
        return _Shards(persist(*map(delayed(_answer), self.held, questions)))


class ShardedLog:
    """A log in shards of whole cases, held by a cluster. `read` makes one. Results are in order of first appearance."""

    def __init__(self, shards: list[Any], plan: str, group_by: str | None) -> None:
        self._shards = shards
        self._group_by = group_by
        self._log = _native.ShardedLog(_Shards(shards), len(shards), plan)

    @property
    def case_count(self) -> int:
        """The number of cases."""
        return self._log.size()[0]

    @property
    def event_count(self) -> int:
        """The number of events in all cases."""
        return self._log.size()[1]

    def fit(self, model: _G) -> _G:
        """Fit a `MarkovChain`, an `HMM` or an `Automaton` to all cases, and return it.

        An automaton's structure, and the size and start of an HMM that is given none, come from a million events.
        """
        return model._holding(self._log.learn(model._kind, model._options()))

    def score(self, model: Generative) -> Table:
        """A row for each case, with its log-probability."""
        return Table(self._log.score(model._model))

    def detect(self, baseline: Profile | Data, *, false_alarms: float | None = None) -> Detection:
        """Judge each case against a `Profile`, or against a log that fits in this process."""
        profile = (
            baseline if isinstance(baseline, Profile) else Profile(group_by=self._group_by).fit(baseline)
        )._profile
        if profile.group_by() not in (None, self._group_by):
            raise UsageError(f"this profile has groups; read the log with group_by={profile.group_by()!r}")
        return Detection(*self._log.detect(profile, {"false_alarms": false_alarms}))

    def __repr__(self) -> str:
        return f"<ShardedLog: {self.case_count:,} cases, {self.event_count:,} events in {len(self._shards)} shards>"


def read(
    data: Any, *, shards: int | None = None, group_by: str | None = None, **reading: Unpack[Reading]
) -> ShardedLog:
    """Spread a Dask data frame, or the Parquet files at a path, over `shards`: by default one for each partition.

    Only the case, the event and the time are kept, and the attribute `group_by` for profiles that have groups.
    """
    frame = dask.dataframe.read_parquet(data) if isinstance(data, str | os.PathLike | list) else data
    if frame.index.name is not None:
        frame = frame.reset_index()
    head = frame.partitions[0].map_partitions(pandas.DataFrame.head, _HEAD_ROWS).compute()
    if head.empty:
        head = frame.head(_HEAD_ROWS, npartitions=-1)
    plan, columns = _native.ShardedLog.plan(_native.Source.frame(arrow_table(head)), reading)
    if group_by is not None and group_by not in frame.columns:
        raise UsageError(f"the table has no column {group_by!r} for group_by=")
    kept = list(dict.fromkeys([*columns, *filter(None, [group_by])]))
    # Dask merges partitions as it sees fit for each computation, so they are fixed before their rows are numbered.
    parts = frame[kept].to_delayed()
    *starts, rows = itertools.accumulate(compute(*map(delayed(len), parts)), initial=0)
    if rows >= 2**32 - 1:
        raise UnsuitableError(f"the table has {rows:,} rows, and the limit is 4 billion")
    count = shards or len(parts)
    split = [delayed(_split)(part, columns[0], start, count) for part, start in zip(parts, starts, strict=True)]
    parcels = dask.dataframe.from_delayed(split, meta=_parcels({})).set_index("shard", divisions=list(range(count + 1)))
    return ShardedLog(
        list(persist(*(delayed(_shard)(part, plan, group_by) for part in parcels.to_delayed()))), plan, group_by
    )
