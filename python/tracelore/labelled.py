"""Models that learn from labels: of cases, or of events."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _native
from ._input import Data, Path, Reading, label_text, source
from .errors import UnsuitableError, UsageError
from .model import Model

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,17}")


def _column(data: Data, name: str) -> Iterable[object]:
    """The different values in a data frame's column. Other logs have none to give."""
    if not hasattr(data, "__arrow_c_stream__") or name not in getattr(
        data, "column_names", getattr(data, "columns", ())
    ):
        return ()
    values = data[name].unique()
    return list(values.to_pylist() if hasattr(values, "to_pylist") else values)


def _by_name(labels: Iterable[object], names: list[str]) -> dict[str, object]:
    """The label that each of a model's `names` stands for. Empty if some name has none."""
    found: dict[str, object] = {}
    for label in labels:
        found.setdefault(label_text(label), label)
    # In a table, 1.0 is read as 1 and True as true.
    found = {text.lower().removesuffix(".0"): label for text, label in found.items()} | found
    return {name: found[name] for name in names} if found.keys() >= set(names) else {}


def _labelled(
    data: Data, labels: Iterable[Any] | None, reading: Reading, *, by_event: bool
) -> tuple[_native.Source, Mapping[str, object]]:
    if labels is None:
        return source(data, None, reading)
    if isinstance(data, str) or not isinstance(data, Iterable) or hasattr(data, "__arrow_c_stream__"):
        raise UsageError("y goes with a list of cases; for a table or a file, name the column with label=")
    cases = [list(case) for case in data]
    if not by_event:
        return source(cases, None, reading, case_labels=labels)
    labels = [list(case) for case in labels]
    if list(map(len, labels)) != list(map(len, cases)):
        raise UsageError("y must have a list for each case, with a label or None for each of its events")
    return source(cases, None, reading, event_labels=chain.from_iterable(labels))


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class Acceptor(Model):
    """An automaton that accepts the cases with the label `positive`, which is by default 1, true, yes or their like."""

    positive: str | int | None = None

    _kind = "acceptor"

    def fit(self, data: Data, y: Iterable[object] | None = None, **reading: Unpack[Reading]) -> Self:
        """Learn from a list of cases and their labels `y`, or from a log with a column `label=`."""
        self._learn(*_labelled(data, y, reading, by_event=False))
        return self

    def predict(self, data: Data, **reading: Unpack[Reading]) -> NDArray[numpy.bool_]:
        """Whether each case is accepted, in order of first appearance."""
        return self._model.accepts(*source(data, None, reading))

    def score(self, data: Data, y: Iterable[object] | None = None, **reading: Unpack[Reading]) -> float:
        """The share of cases that are judged as their labels say, which are given as for `fit`."""
        log, options = _labelled(data, y, reading, by_event=False)
        return self._model.accuracy(log, options, self._positive())

    def _options(self) -> dict[str, Any]:
        return {**self.get_params(), "positive": self._positive()}

    def _positive(self) -> str | None:
        return None if self.positive is None else str(self.positive)


@dataclasses.dataclass(eq=False, repr=False)
class Labeller(Model):
    """Labels events, having learned from some that have a label.

    `method` is `crf`, `window`, `recurrent-window`, `hmm`, `memm`, `iohmm` or `lstm`. With `all`, the best is kept and
    `comparison_` has a row for each. `template` is a file of CRF++ templates.
    """

    method: str | None = None
    _: dataclasses.KW_ONLY
    template: Path | None = None
    context: int | None = None
    c1: float | None = None
    c2: float | None = None
    iterations: int | None = None
    states: int | None = None
    one_way: bool = False
    hidden: int | None = None
    layers: int | None = None
    epochs: int | None = None
    patience: int | None = None
    weight_noise: float | None = None

    _kind = "labeller"

    def fit(self, data: Data, y: Iterable[Iterable[object]] | None = None, **reading: Unpack[Reading]) -> Self:
        """Learn from a log with a column `label=`, or from a list of cases and a list of labels `y` for each."""
        labels = None if y is None else [list(case) for case in y]
        self.comparison_ = self._learn(*_labelled(data, labels, reading, by_event=True))
        given = _column(data, reading.get("label", "label")) if labels is None else chain.from_iterable(labels)
        self._given = _by_name(given, self._model.label_names())
        return self

    @property
    def classes_(self) -> list[Any]:
        """The labels as they were given, in the order of the columns of `predict_proba`.

        Those from a file are whole numbers if all are written so, and otherwise strings.
        """
        names = self._model.label_names()
        if given := getattr(self, "_given", None):
            return [given[name] for name in names]
        return [int(name) for name in names] if all(map(_WHOLE_NUMBER.fullmatch, names)) else list(names)

    def predict(self, data: Data, **reading: Unpack[Reading]) -> NDArray[Any]:
        """The label of each event, in the order of the input's rows."""
        import numpy

        log, options = source(data, None, reading)
        classes = self.classes_
        are_numbers = all(isinstance(label, int | float | numpy.number | numpy.bool_) for label in classes)
        table = numpy.array(classes) if are_numbers else numpy.fromiter(classes, object)
        return numpy.asarray(table[self._model.labels(log, options)[0]])

    def predict_proba(self, data: Data, **reading: Unpack[Reading]) -> NDArray[numpy.float64]:
        """Events by labels, in the order of the input's rows: the probability of each."""
        return self._model.probabilities(*source(data, None, reading))

    def score(self, data: Data, y: Iterable[Iterable[object]] | None = None, **reading: Unpack[Reading]) -> float:
        """The share of the labels in the log, or in `y`, that are predicted."""
        log, options = _labelled(data, y, reading, by_event=True)
        accuracy = self._model.labels(log, options)[1]
        if accuracy is None:
            raise UnsuitableError("no event has a label to compare with")
        return accuracy
