"""From whatever a caller has to what the native module takes."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from . import _native
from .errors import UsageError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Any
"""Anything that `tracelore.read` takes."""


class Reading(TypedDict, total=False):
    """How to read files and tables. These are the command's flags, which `tracelore inspect --help` explains."""

    format: str
    rules: Path
    case: str
    event: str | Sequence[str]
    time: str
    delay: str
    date_order: str
    zone: str
    sheet: str
    case_pattern: str
    pattern: str
    no_time: bool
    window: str | int
    label: str
    classifier: str
    lifecycle: bool


class Held:
    """A source that is kept with the way to read it."""

    def __init__(self, source: _native.Source, reading: Mapping[str, object]) -> None:
        self._source = source
        self._reading = dict(reading)


def whole_numbers(values: ArrayLike, name: str, *, are_counts: bool = False) -> NDArray[Any]:
    """One row or column of whole numbers, as a flat array."""
    import numpy

    array = numpy.asarray(values)
    if array.dtype.kind not in "iu" or array.size != max(array.shape, default=1):
        raise UsageError(f"{name} must be one column of whole numbers, and is {array.dtype} of shape {array.shape}")
    return numpy.ascontiguousarray(array, numpy.uintp if are_counts else numpy.int64).reshape(-1)


def _without_nulls(kind: Any, polars: Any) -> Any:
    """A polars type with text wherever it has the type of nothing but nulls, which Arrow cannot import from it."""
    if isinstance(kind, polars.Struct):
        return polars.Struct({field.name: _without_nulls(field.dtype, polars) for field in kind.fields})
    if isinstance(kind, polars.List | polars.Array):
        inner = _without_nulls(kind.inner, polars)
        return kind if inner == kind.inner else polars.List(inner)
    return polars.String if kind == polars.Null else kind


def arrow_table(frame: Any) -> Any:
    """`frame` as something that gives Arrow data."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if polars is not None and isinstance(frame, polars.DataFrame):
        return frame.cast({name: _without_nulls(kind, polars) for name, kind in frame.schema.items()})
    if pandas is None or not isinstance(frame, pandas.DataFrame):
        return frame
    try:
        import pyarrow
    except ImportError as error:
        raise ImportError("reading a pandas data frame needs pyarrow; install it, or tracelore[pandas]") from error
    # Arrow would otherwise keep an evenly spaced index as a note, and not as a column.
    has_index = any(name is not None for name in frame.index.names)
    try:
        return pyarrow.Table.from_pandas(frame, preserve_index=has_index)
    except (pyarrow.ArrowInvalid, pyarrow.ArrowTypeError):
        # A column that mixes numbers and words is read as it would be from a CSV file.
        mixed = {name: "string" for name, kind in frame.dtypes.items() if pandas.api.types.is_object_dtype(kind)}
        return pyarrow.Table.from_pandas(frame.astype(mixed), preserve_index=has_index)


def _of_array(data: Any, lengths: ArrayLike | None) -> _native.Source:
    import numpy

    array = numpy.asarray(data)
    if lengths is None and array.ndim == 2 and array.size > len(array):
        array, lengths = array.reshape(-1), [len(array[0])] * len(array)
    counts = whole_numbers([array.size] if lengths is None else lengths, "lengths", are_counts=True)
    if array.dtype.kind in "iu":
        return _native.Source.symbols(whole_numbers(array, "X"), counts)
    if array.dtype.kind not in "UO" or counts.sum() != array.size:
        raise UsageError("X must hold whole numbers or strings, as many as the lengths add up to")
    return _native.Source.sequences(numpy.split(array.reshape(-1), counts.cumsum(dtype=int)[:-1]), [], [])


def label_text(label: object) -> str:
    """What a label is called. None and NaN are no label."""
    return "" if label is None or (isinstance(label, float) and math.isnan(label)) else str(label)


def _of_list(items: Sequence[Any], case_labels: Iterable[object], event_labels: Iterable[object]) -> _native.Source:
    if items and isinstance(items[0], str | os.PathLike):
        if isinstance(items[0], str) and len(items) > 1 and not os.path.exists(items[0]):
            raise FileNotFoundError(f"there is no file {items[0]!r}; if these are events, give a list of cases: [[…]]")
        return _native.Source.files(items)
    if items and not isinstance(items[0], Iterable):
        raise UsageError("give a list of cases, each a list of events, such as [[1, 2, 3]]")
    labels = ([label_text(label) for label in given] for given in (case_labels, event_labels))
    return _native.Source.sequences(items, *labels)


def _unread(
    data: Data, lengths: ArrayLike | None, case_labels: Iterable[object], event_labels: Iterable[object]
) -> _native.Source:
    if type(data) is list and lengths is None:
        return _of_list(data, case_labels, event_labels)
    if isinstance(data, str | os.PathLike):
        return _native.Source.files([data])
    if hasattr(data, "__dask_graph__"):
        raise UsageError("for a Dask data frame, use tracelore.dask.read")
    if hasattr(data, "collect_schema") and not hasattr(data, "__arrow_c_stream__"):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and getattr(data, "ndim", 2) == 2 and lengths is None:
        return _native.Source.frame(arrow_table(data))
    if lengths is not None or getattr(getattr(data, "dtype", None), "kind", "O") != "O":
        return _of_array(data, lengths)
    if not isinstance(data, Iterable) or isinstance(data, Mapping | bytes) or hasattr(data, "read"):
        raise UsageError(f"a {type(data).__name__} is no log; give a path, a data frame, or a list of cases")
    return _of_list(list(data), case_labels, event_labels)


def source(
    data: Data,
    lengths: ArrayLike | None,
    reading: Mapping[str, object],
    *,
    case_labels: Iterable[object] = (),
    event_labels: Iterable[object] = (),
) -> tuple[_native.Source, Mapping[str, object]]:
    """The source of a log, and how it is to be read."""
    if not isinstance(data, Held):
        log = _unread(data, lengths, case_labels, event_labels)
    elif reading:
        log, reading = data._source.unread(), {**data._reading, **reading}
    else:
        return data._source, data._reading
    if reading and log.is_made():
        raise UsageError(f"{min(reading)}= is not for lists, arrays or samples, which are taken as they are")
    return log, reading
