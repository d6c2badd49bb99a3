"""Models that learn from labels: of cases, or of events."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _native
from ._input import Data, Path, Reading, flags, source
from .errors import UnsuitableError, UsageError
from .model import Model

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray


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
        log, options = _labelled(data, y, reading, by_event=False)
        self._learn(log, {**options, "positive": self._positive()})
        return self

    def predict(self, data: Data, **reading: Unpack[Reading]) -> NDArray[numpy.bool_]:
        """Whether each case is accepted, in order of first appearance."""
        log, options = source(data, None, reading)
        return self._model.accepts(log, flags(options))

    def score(self, data: Data, y: Iterable[object] | None = None, **reading: Unpack[Reading]) -> float:
        """The share of cases that are judged as their labels say, which are given as for `fit`."""
        log, options = _labelled(data, y, reading, by_event=False)
        return self._model.accuracy(log, flags(options), self._positive())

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
        self.comparison_ = self._learn(*_labelled(data, y, reading, by_event=True))
        return self

    @property
    def classes_(self) -> list[str]:
        """The labels, in the order of the columns of `predict_proba`."""
        return self._model.label_names()

    def predict(self, data: Data, **reading: Unpack[Reading]) -> NDArray[Any]:
        """The label of each event, in the order of the input's rows."""
        log, options = source(data, None, reading)
        return self._model.labels(log, flags(options))[0]

    def predict_proba(self, data: Data, **reading: Unpack[Reading]) -> NDArray[numpy.float64]:
        """Events by labels, in the order of the input's rows: the probability of each."""
        log, options = source(data, None, reading)
        return self._model.probabilities(log, flags(options))

    def score(self, data: Data, y: Iterable[Iterable[object]] | None = None, **reading: Unpack[Reading]) -> float:
        """The share of the labels in the log, or in `y`, that are predicted."""
        log, options = _labelled(data, y, reading, by_event=True)
        accuracy = self._model.labels(log, flags(options))[1]
        if accuracy is None:
            raise UnsuitableError("no event has a label to compare with")
        return accuracy
