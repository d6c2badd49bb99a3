"""Reading logs."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Unpack

from ._input import Data, Held, Path, Reading, source
from .table import Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Log(Held):
    """Cases of events, read once to be used many times. It prints what `tracelore inspect` does."""

    @property
    def case_count(self) -> int:
        """The number of cases."""
        return self._source.size()[0]

    @property
    def event_count(self) -> int:
        """The number of events in all cases."""
        return self._source.size()[1]

    def summary(self) -> dict[str, Any]:
        """What is in the log, and how it was read."""
        return dict(json.loads(self._source.summary()[1]))

    def table(self) -> Table:
        """A row for each event, case after case, with its time and delay."""
        return Table(self._source.table())

    def write(self, path: Path, format: str | None = None) -> None:
        """Write the log in this format, or else the one that the name implies."""
        self._source.write(self._reading, path, format)

    def __repr__(self) -> str:
        return self._source.summary()[0]


def read(data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> Log:
    """Read a log. Every function that wants a log takes these arguments too.

    `data` is one of:

    - the path of a file or a folder, or a list of paths;
    - a pandas, polars or Arrow table with a row for each event;
    - a list of cases, each a list of events or of `(event, delay)` pairs;
    - an array of symbols with the `lengths` of its cases, as hmmlearn has them, or an array with a case in each row.
    """
    unread, options = source(data, lengths, reading)
    return Log(unread.read(options), options)
