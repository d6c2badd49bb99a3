"""hmmlearn's `CategoricalHMM`. A program switches with `from tracelore import hmm`."""

from __future__ import annotations

import dataclasses
import sys
from collections import deque
from typing import Any, Self

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._estimator import Estimator
from ._input import whole_numbers
from .errors import NotFittedError, UsageError
from .generative import HMM

_MATRICES = {"s": "startprob_", "t": "transmat_", "e": "emissionprob_"}


@dataclasses.dataclass
class ConvergenceMonitor:
    """The record of a fit. `history` has the log-likelihood before each iteration."""

    tol: float
    n_iter: int
    history: deque[float] = dataclasses.field(default_factory=deque)

    @property
    def iter(self) -> int:
        """The number of iterations."""
        return len(self.history)

    @property
    def converged(self) -> bool:
        """Whether the fit stopped gaining or, as hmmlearn also counts it, used up its iterations."""
        return self.iter == self.n_iter or (self.iter > 1 and self.history[-1] - self.history[-2] < self.tol)


def _observations(X: ArrayLike, lengths: ArrayLike | None) -> _native.Observations:
    counts = None if lengths is None else whole_numbers(lengths, "lengths", are_counts=True)
    return _native.Observations(whole_numbers(X, "X"), counts)


def _generator(state: int | numpy.random.RandomState | None) -> Any:
    if state is None:
        return numpy.random
    return state if isinstance(state, numpy.random.RandomState) else numpy.random.RandomState(state)


@dataclasses.dataclass(eq=False, repr=False)
class CategoricalHMM(Estimator):
    """An HMM over symbols from 0, with hmmlearn's parameters, attributes and methods.

    The model is `startprob_`, `transmat_` and `emissionprob_`, which can be read and set. `X` is a column of
    symbols, and `lengths` cuts it into sequences. The same `random_state` gives the same fit as hmmlearn, but other
    samples. `implementation` is accepted and has no effect.
    """

    n_components: int = 1
    startprob_prior: ArrayLike = 1.0
    transmat_prior: ArrayLike = 1.0
    _: dataclasses.KW_ONLY
    emissionprob_prior: ArrayLike = 1.0
    n_features: int | None = None
    algorithm: str = "viterbi"
    random_state: int | numpy.random.RandomState | None = None
    n_iter: int = 10
    tol: float = 1e-2
    verbose: bool = False
    params: str = "ste"
    init_params: str = "ste"
    implementation: str = "log"

    def __post_init__(self) -> None:
        self.startprob_: NDArray[numpy.float64]
        self.transmat_: NDArray[numpy.float64]
        self.emissionprob_: NDArray[numpy.float64]
        self.monitor_ = ConvergenceMonitor(self.tol, self.n_iter)

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, name) for name in _MATRICES.values())

    def _matrices(self) -> list[NDArray[numpy.float64]]:
        try:
            matrices = [numpy.asarray(getattr(self, name), float) for name in _MATRICES.values()]
        except AttributeError as error:
            raise NotFittedError("call fit first, or set startprob_, transmat_ and emissionprob_") from error
        if (matrices[0].shape, matrices[1].ndim, matrices[2].ndim) != ((self.n_components,), 2, 2):
            raise UsageError("startprob_ must have n_components values, and transmat_ and emissionprob_ as many rows")
        return matrices

    def _model(self) -> _native.TextbookHmm:
        return _native.TextbookHmm(*self._matrices())

    def _initialise(self, symbols: int) -> None:
        # The draws are made in hmmlearn's order, the emissions from a generator of their own.
        def is_wanted(code: str) -> bool:
            return code in self.init_params or not hasattr(self, _MATRICES[code])

        states, random = self.n_components, _generator(self.random_state)
        if self.n_features is None:
            self.n_features = symbols if is_wanted("e") else numpy.shape(self.emissionprob_)[-1]
        if is_wanted("s"):
            self.startprob_ = random.dirichlet(numpy.full(states, 1 / states))
        if is_wanted("t"):
            self.transmat_ = random.dirichlet(numpy.full(states, 1 / states), size=states)
        if self.random_state is not None:
            # hmmlearn keeps this generator, so that later samples and fits go on from it.
            self.random_state = _generator(self.random_state)
        if is_wanted("e"):
            weights = _generator(self.random_state).rand(states, self.n_features)
            self.emissionprob_ = weights / weights.sum(axis=1, keepdims=True)

    def fit(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Self:
        """Start afresh the matrices in `init_params`, and improve those in `params` by Baum-Welch."""
        data = _observations(X, lengths)
        self._initialise(data.symbol_count())
        shapes = [matrix.shape for matrix in self._matrices()]
        given = zip(
            _MATRICES, [self.startprob_prior, self.transmat_prior, self.emissionprob_prior], shapes, strict=True
        )
        priors = [
            numpy.broadcast_to(prior, shape).ravel().tolist() if code in self.params else None
            for code, prior, shape in given
        ]
        history, matrices = self._model().fit(data, self.n_iter, self.tol, priors)
        for name, values, shape in zip(_MATRICES.values(), matrices, shapes, strict=True):
            setattr(self, name, numpy.reshape(values, shape))
        self.monitor_ = ConvergenceMonitor(self.tol, self.n_iter, deque(history))
        for iteration, value in enumerate(history if self.verbose else [], 1):
            print(f"{iteration:>10} {value:>16.8f}", file=sys.stderr)
        return self

    def score(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The log-likelihood."""
        return self._model().score(_observations(X, lengths))

    def score_samples(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, NDArray[numpy.float64]]:
        """The log-likelihood, and the posteriors."""
        return self.score(X, lengths), self.predict_proba(X, lengths)

    def predict_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> NDArray[numpy.float64]:
        """The probability of each state at each symbol."""
        return self._model().posteriors(_observations(X, lengths)).reshape(-1, self.n_components)

    def decode(
        self, X: ArrayLike, lengths: ArrayLike | None = None, algorithm: str | None = None
    ) -> tuple[float, NDArray[Any]]:
        """The log-probability of the likeliest path, and its states. With `map`, each state is the likeliest alone."""
        match algorithm or self.algorithm:
            case "viterbi":
                return self._model().decode(_observations(X, lengths))
            case "map":
                posteriors = self.predict_proba(X, lengths)
                return float(posteriors.max(axis=1).sum()), posteriors.argmax(axis=1)
            case other:
                raise UsageError(f"the algorithm is viterbi or map, and not {other!r}")

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> NDArray[Any]:
        """The states that `decode` gives."""
        return self.decode(X, lengths)[1]

    def sample(
        self,
        n_samples: int = 1,
        random_state: int | numpy.random.RandomState | None = None,
        currstate: int | None = None,
    ) -> tuple[NDArray[numpy.int64], NDArray[numpy.int64]]:
        """A column of symbols and their states, from `currstate` or else a drawn one."""
        seed = _generator(self.random_state if random_state is None else random_state).randint(2**31)
        symbols, states = self._model().sample(n_samples, currstate, seed)
        return symbols.reshape(-1, 1), states

    def get_stationary_distribution(self) -> NDArray[numpy.float64]:
        """The share of a long sequence that is spent in each state."""
        values, vectors = numpy.linalg.eig(self._matrices()[1].T)
        leading = vectors[:, values.real.argmax()].real
        return numpy.asarray(leading / leading.sum())

    def _free_parameters(self) -> int:
        return sum(matrix.size - matrix.size // matrix.shape[-1] for matrix in self._matrices())

    def aic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Akaike's information criterion. Lower is better."""
        return 2 * self._free_parameters() - 2 * self.score(X, lengths)

    def bic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The Bayesian information criterion. Lower is better."""
        return float(self._free_parameters() * numpy.log(len(numpy.asarray(X))) - 2 * self.score(X, lengths))

    def to_tracelore(self) -> HMM:
        """The same model as a `tracelore.HMM`, which can be saved, drawn, and applied to logs."""
        start, transitions, emissions = self._matrices()
        order = sorted(range(emissions.shape[1]), key=str)
        return HMM.from_matrices([str(symbol) for symbol in order], start, transitions, emissions[:, order])

    def _repr_svg_(self) -> str | None:
        return self.to_tracelore().svg() if self.__sklearn_is_fitted__() else None
