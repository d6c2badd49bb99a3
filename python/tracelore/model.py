"""What all models share."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from . import _native
from ._estimator import Fittable
from ._input import Data, Path, Reading, source
from .table import Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_CLASSES: dict[str, type[Model]] = {}


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class Model(Fittable[_native.Model]):
    """A model of any kind. Once it is fitted, it prints as its size and draws itself in a notebook.

    Passwords, tokens and their like are masked in what it stores, unless `keep_secrets` is set.
    """

    seed: int | None = None
    keep_secrets: bool = False

    _kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "_kind" in vars(cls):
            _CLASSES.setdefault(cls._kind, cls)

    @property
    def _model(self) -> _native.Model:
        return self._held()

    def _options(self) -> dict[str, Any]:
        return self.get_params()

    def _learn(self, log: _native.Source, reading: Mapping[str, object]) -> Table | None:
        model, comparison = _native.learn(self._kind, log, reading, self._options())
        assert isinstance(model, _native.Model)
        self._holding(model)
        return None if comparison is None else Table(comparison)

    def decode(
        self,
        data: Data,
        lengths: ArrayLike | None = None,
        *,
        last: bool = False,
        confidence: bool = False,
        **reading: Unpack[Reading],
    ) -> Table:
        """A row for each event, or the `last` of each case, with its state or label and perhaps its `confidence`."""
        return Table(self._model.decode(*source(data, lengths, reading), last, confidence))

    def table(self) -> Table:
        """The transitions or the weights."""
        return Table(self._model.table())

    def svg(self, max_edges: int | None = None) -> str:
        """A drawing of the busiest transitions."""
        return self._model.drawing(True, max_edges)

    def dot(self, max_edges: int | None = None) -> str:
        """The model as Graphviz source."""
        return self._model.drawing(False, max_edges)

    def export(self, path: Path, to: str | None = None, *, max_edges: int | None = None, curves: bool = False) -> None:
        """Write `svg`, `dot` or `csv`, by default as the name implies. `curves` writes an HMM's training instead."""
        self._model.export(path, to, max_edges, curves)

    def save(self, path: Path) -> None:
        """Write the model file, which `tracelore.load` and the command read."""
        self._model.save(path)

    def _repr_svg_(self) -> str | None:
        return self.svg() if self.__sklearn_is_fitted__() else None


def load(path: Path) -> Any:
    """Read a model or a profile, from Python or from the command. Its parameters are those of a new one."""
    from .detection import Profile

    if profile := _native.Source.files([path]).profile():
        return Profile(group_by=profile.group_by())._holding(profile)
    model = _native.Model.load(path)
    return _CLASSES[model.kind()]()._holding(model)
