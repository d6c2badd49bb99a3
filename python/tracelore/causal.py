"""The causal graph of a log."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Unpack

from . import _native
from ._input import Data, Path, Reading, source
from .table import Table


class CausalGraph:
    """Which actions enabled which. In a notebook it draws itself, or if it is large a part of itself."""

    def __init__(self, log: _native.Source, options: Mapping[str, object]) -> None:
        self._log = log
        self._options = options

    def _part(self, name: str, **options: object) -> Any:
        return _native.causal_part(self._log, name, {**self._options, **options})

    @cached_property
    def nodes(self) -> Table:
        """A row for each action or episode."""
        return Table(self._part("nodes"))

    @cached_property
    def edges(self) -> Table:
        """A row for each link."""
        return Table(self._part("edges"))

    @cached_property
    def gaps(self) -> Table:
        """A row for each premise that an action lacked."""
        return Table(self._part("gaps"))

    def why(self, line: int, *, file: str | None = None, limit: int | None = None) -> str:
        """What led to the action on this line, and what it led to, as trees of at most `limit` actions."""
        return _native.why(self._log, {"line": line, "file": file, "limit": limit})

    def write(self, path: Path, to: str | None = None) -> None:
        """Write `csv`, `dot` or `json`, by default as the name implies."""
        self._part("file", output=path, to=to)

    def __repr__(self) -> str:
        return f"<CausalGraph: {self._part('size')}>"

    def _repr_svg_(self) -> str:
        return str(self._part("svg"))


def causes(data: Data, *, episodes: bool = False, seed: int | None = None, **reading: Unpack[Reading]) -> CausalGraph:
    """The causal graph that `rules=` make of a log. With `episodes`, each run of a phase is one node."""
    log, options = source(data, None, reading)
    return CausalGraph(log.read(options, with_links=True), {"episodes": episodes, "seed": seed})
