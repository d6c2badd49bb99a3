"""The debrief."""

from __future__ import annotations

import dataclasses
import html
from collections.abc import Sequence
from typing import Unpack

from . import _native
from ._input import Data, Path, Reading, source
from .detection import normal
from .table import Table


@dataclasses.dataclass(eq=False, repr=False)
class Report:
    """A debrief. It prints as a summary, and shows its page in a notebook."""

    html: str
    """The page, which needs no network."""
    summary: str
    cases: Table
    """The verdict on each case, as `detect` gives it."""
    moments: Table
    """What is most worth discussing."""
    _inputs: list[_native.Source]

    def save(self, path: Path) -> None:
        """Write the page, unless the file is a saved copy that holds notes."""
        _native.write_text(path, self.html, self._inputs)

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str:
        frame = 'title="Debrief" sandbox="allow-scripts allow-downloads" style="width: 100%; height: 800px; border: 0"'
        # The page's own links would otherwise lead to the notebook's address.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return f'<iframe {frame} srcdoc="{html.escape(page)}"></iframe>'


def debrief(
    data: Data,
    baseline: Data | None = None,
    *,
    false_alarms: float | None = None,
    group_by: str | None = None,
    lstm: bool = False,
    method: str | None = None,
    threshold: float | None = None,
    bins: int | Sequence[float] | None = None,
    endings: str | None = None,
    seed: int | None = None,
    keep_secrets: bool = False,
    **reading: Unpack[Reading],
) -> Report:
    """Show what happened in a log, why, and what was unusual. The options are those of `detect` and of the models."""
    log, options = source(data, None, reading)
    own = {
        "false_alarms": false_alarms,
        "group_by": group_by,
        "lstm": lstm,
        "method": method,
        "threshold": threshold,
        "bins": bins,
        "endings": endings,
        "seed": seed,
        "keep_secrets": keep_secrets,
    }
    given = None if baseline is None else normal(baseline, options)
    page, summary, cases, moments = _native.debrief(log, options, given, own)
    return Report(page, summary, Table(cases), Table(moments), [log, given[0]] if isinstance(given, tuple) else [log])
