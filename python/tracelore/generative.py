"""Models that give cases probabilities: of each next event, its delay, and the end."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _native
from ._input import Data, Reading, source
from .log import Log
from .model import _CLASSES, Model
from .table import Table

if TYPE_CHECKING:
    import numpy
    from numpy.typing import ArrayLike, NDArray


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class Generative(Model):
    """What the generative kinds share. Logarithms are natural.

    `bins` is a count of bins for the delays, or their lower edges. `endings` is `auto`, `all` or `none`.
    """

    bins: int | Sequence[float] | None = None
    endings: str | None = None

    def fit(self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> Self:
        """Learn from a log."""
        self._learn(*source(data, lengths, reading))
        return self

    def score(
        self, data: Data, lengths: ArrayLike | None = None, *, endings: str | None = None, **reading: Unpack[Reading]
    ) -> float:
        """The log-probability of all cases together. `endings="all"` takes every case as whole."""
        return self._model.score(*source(data, lengths, reading), endings)

    def score_samples(
        self, data: Data, lengths: ArrayLike | None = None, *, endings: str | None = None, **reading: Unpack[Reading]
    ) -> NDArray[numpy.float64]:
        """The log-probability of each case, in order of first appearance."""
        return self._model.scores(*source(data, lengths, reading), endings)

    def score_table(
        self,
        data: Data,
        lengths: ArrayLike | None = None,
        *,
        events: bool = False,
        endings: str | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """A row for each case with its log-probability or, with `events`, for each event with its three terms."""
        return Table(self._model.score_table(*source(data, lengths, reading), endings, events))

    def predict(self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> NDArray[Any]:
        """The likeliest next event of each case, which may be `(end)`."""
        return self.predict_table(data, lengths, top=1, **reading).columns["event"]

    def predict_table(
        self, data: Data, lengths: ArrayLike | None = None, *, top: int = 3, **reading: Unpack[Reading]
    ) -> Table:
        """The `top` likeliest next events of each case, with their probabilities and delays."""
        return Table(self._model.predictions(*source(data, lengths, reading), top))

    def predict_states(self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> NDArray[Any]:
        """The number of each event's state, in the order of the input's rows."""
        return self._model.states(*source(data, lengths, reading))

    def sample(self, cases: int | None = None, *, length: int | None = None, seed: int | None = None) -> Log:
        """Draw a log. `length` is the most events in a case, or for a model without endings the exact number."""
        return Log(self._model.sample(cases, length, seed), {})


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class Automaton(Generative):
    """A timed automaton, or without time a probabilistic DFA. `method` is `refined`, `greedy` or `rti-plus`."""

    method: str | None = None
    significance: float | None = None
    max_states: int | None = None
    patience: int | None = None

    _kind = "automaton"


@dataclasses.dataclass(eq=False, repr=False)
class MarkovChain(Generative):
    """A Markov chain. Its `order` is by default chosen on held-out cases."""

    order: int | None = None

    _kind = "markov"


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class LSTM(Generative):
    """A recurrent network, trained with early stopping and weight noise."""

    hidden: int | None = None
    layers: int | None = None
    epochs: int | None = None
    patience: int | None = None
    weight_noise: float | None = None

    _kind = "lstm"


@dataclasses.dataclass(eq=False, repr=False)
class Auto(Generative):
    """Whichever of an automaton, a chain and an HMM best predicts held-out cases.

    After `fit`, `comparison_` has a row for each, and `best_` is the winner as its own class.
    """

    _kind = "auto"

    def fit(self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> Self:
        """Learn from a log."""
        self.comparison_ = self._learn(*source(data, lengths, reading))
        self.best_ = _CLASSES[self._model.kind()]()._holding(self._model)
        return self


class _Part:
    """One of an HMM's matrices. It is read as a copy that cannot be changed, and is set whole."""

    def __init__(self, index: int, doc: str) -> None:
        self._index = index
        self.__doc__ = doc

    def __get__(self, hmm: HMM | None, owner: type) -> Any:
        import numpy

        if hmm is None:
            return self
        matrix = numpy.array(hmm._parts()[self._index])
        matrix.flags.writeable = False
        return matrix

    def __set__(self, hmm: HMM, matrix: ArrayLike) -> None:
        parts = hmm._parts()
        parts[self._index] = matrix
        hmm._holding(_native.Model.from_matrices(tuple(parts), hmm._model))


@dataclasses.dataclass(eq=False, repr=False)
class HMM(Generative):
    """A hidden Markov model with delays and endings. `tracelore.hmm.CategoricalHMM` is hmmlearn's plainer one.

    `states` is a number, or a range to choose from by cross-validation. `start` is a fitted HMM to go on from, and
    `weight` the column that says how many times each case counts.
    """

    states: int | range | str | None = None
    _: dataclasses.KW_ONLY
    folds: int | None = None
    restarts: int | None = None
    iterations: int | None = None
    tolerance: float | None = None
    pseudo_count: float | None = None
    inertia: float | None = None
    emit_on_transitions: bool = False
    weight: str | None = None
    start: HMM | None = None

    _kind = "hmm"

    events_ = _Part(0, "The event types, sorted.")
    start_ = _Part(1, "The probability of each first state.")
    emissions_ = _Part(2, "States by events, with one more column for any unseen event.")
    delays_ = _Part(3, "States by bins of delays. Empty without time.")
    endings_ = _Part(4, "Each state's probabilities of going on and of ending. Empty without endings.")
    transitions_ = _Part(5, "States by next states, given that the case goes on.")

    @classmethod
    def from_matrices(
        cls,
        events: Sequence[str],
        start: ArrayLike,
        transitions: ArrayLike,
        emissions: ArrayLike,
        endings: ArrayLike = (),
    ) -> Self:
        """An HMM without time. The `events` must be sorted, and name the columns of `emissions`."""
        return cls()._holding(_native.Model.from_matrices((events, start, emissions, (), endings, transitions), None))

    def _parts(self) -> list[Any]:
        parts = self._model.matrices()
        assert parts is not None
        return list(parts)

    def _options(self) -> dict[str, Any]:
        return {**self.get_params(), "start": None if self.start is None else self.start._model}

    def __sklearn_clone__(self) -> Self:
        # A clone of the start would not be fitted.
        return dataclasses.replace(self)

    def predict_proba(
        self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]
    ) -> NDArray[numpy.float64]:
        """Events by states, in the order of the input's rows: the probability of each, given the whole case."""
        return self._model.probabilities(*source(data, lengths, reading))

    def curves(self) -> Table:
        """The training and validation log-likelihood per event, at each iteration of each fit."""
        curves = self._model.curves()
        assert curves is not None
        return Table(curves)


def generate(
    *,
    states: int | None = None,
    symbols: int | None = None,
    splits: int | None = None,
    delays: int | None = None,
    bins: int | None = None,
    mean_length: float | None = None,
    seed: int | None = None,
) -> Automaton:
    """A random timed automaton, as in the RTI+ paper's experiment."""
    return Automaton()._holding(_native.generate(locals()))
