"""Finding unusual cases, in a log or in a stream."""

from __future__ import annotations

import dataclasses
import datetime
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, Unpack

from . import _native
from ._estimator import Fittable
from ._input import Data, Held, Path, Reading, source
from .table import Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Time: TypeAlias = float | datetime.datetime


class Detection(Table):
    """A row for each case: `case`, `score`, `unusual`, `reason`, `finding` and `line`. It prints as its findings.

    If labels were given, `accuracy` has the `precision`, `recall`, `f1` and `average_precision`.
    """

    def __init__(self, columns: dict[str, NDArray[Any]], summary: str, figures: list[float] | None = None) -> None:
        super().__init__(columns)
        self.summary = summary
        self.accuracy = dict(zip(["precision", "recall", "f1", "average_precision"], figures or [], strict=False))

    @property
    def unusual(self) -> Table:
        """The rows of the unusual cases, the oddest first."""
        flagged = self[self["unusual"]]
        return Table(flagged[(-flagged["score"]).argsort(kind="stable")].columns)

    def __str__(self) -> str:
        return self.summary.rstrip()


class Alert(TypedDict):
    """Something unusual in a stream. `alert` is `event`, `overdue` or `case`."""

    alert: str
    case: str
    event: str
    line: int | None
    time: str | None
    kind: str
    finding: str
    reason: str


def _plain(time: Any) -> Any:
    """NumPy's times would pass for numbers."""
    return time.astype("datetime64[us]").item() if getattr(getattr(time, "dtype", None), "kind", "") == "M" else time


def _seconds(time: Time) -> float:
    if isinstance(time, datetime.datetime):
        return time.replace(tzinfo=time.tzinfo or datetime.UTC).timestamp()
    return time


class Monitor:
    """Judges events one at a time. `Profile.monitor` makes one. Times are datetimes, or numbers as in the baseline."""

    def __init__(self, monitor: _native.Monitor) -> None:
        self._monitor = monitor

    def observe(
        self,
        case: object,
        event: object,
        time: Time | None = None,
        *,
        delay: float | None = None,
        group: object = None,
    ) -> list[Alert]:
        """Judge the next event, and return any alerts. `group` is its value of the profile's `group_by`."""
        time = _plain(time)
        offset = time.utcoffset() if isinstance(time, datetime.datetime) else None
        calendar = isinstance(time, datetime.datetime), None if offset is None else int(offset.total_seconds()) // 60
        clock = None if time is None else _seconds(time), delay
        alerts = self._monitor.observe(str(case), str(event), None if group is None else str(group), clock, calendar)
        return [json.loads(alert) for alert in alerts]

    def advance(self, now: Time) -> list[Alert]:
        """Move the clock on with no event, which may make cases overdue or end them."""
        return [json.loads(alert) for alert in self._monitor.advance(_seconds(_plain(now)))]


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class Profile(Fittable[_native.Profile]):
    """Normal behaviour, learned from a baseline once.

    With `group_by`, a case is compared only with those that share that attribute. `lstm` adds a longer memory.
    """

    group_by: str | None = None
    lstm: bool = False
    seed: int | None = None
    keep_secrets: bool = False

    @property
    def _profile(self) -> _native.Profile:
        return self._held()

    def fit(self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> Self:
        """Learn from a log of normal behaviour."""
        log, options = source(data, lengths, reading)
        profile, _ = _native.learn("profile", log, options, self.get_params())
        assert isinstance(profile, _native.Profile)
        return self._holding(profile)

    def predict(self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> NDArray[Any]:
        """For each case, -1 if it is unusual and else 1, as scikit-learn's detectors give."""
        return detect(data, self, lengths=lengths, **reading).columns["unusual"].choose([1, -1])

    def score_samples(self, data: Data, lengths: ArrayLike | None = None, **reading: Unpack[Reading]) -> NDArray[Any]:
        """Minus the score of each case, so that lower is odder, as in scikit-learn."""
        return -detect(data, self, lengths=lengths, **reading).columns["score"]

    def monitor(self, *, false_alarms: float | None = None, max_cases: int | None = None) -> Monitor:
        """Start to judge a stream. `false_alarms` is how many of 1,000 normal cases may get an alert."""
        return Monitor(_native.Monitor(self._profile, {"false_alarms": false_alarms, "max_cases": max_cases}))

    def watch(
        self,
        path: Path,
        *,
        follow: bool = True,
        false_alarms: float | None = None,
        max_cases: int | None = None,
        reorder: str | None = None,
        **reading: Unpack[Reading],
    ) -> Iterator[Alert]:
        """The alerts on a file, as it grows. With `follow=False` they end where the file does."""
        options = {"false_alarms": false_alarms, "max_cases": max_cases, "reorder": reorder}
        watcher = _native.Watcher(self._profile, path, reading, bool(follow), options)
        while alert := watcher.next_alert():
            yield json.loads(alert)

    def save(self, path: Path) -> None:
        """Write the profile, which `tracelore.load` and the command read."""
        self._profile.save(path)


def normal(
    baseline: Data, reading: Mapping[str, object]
) -> _native.Profile | tuple[_native.Source, Mapping[str, object]]:
    """A profile, or a log that is read like the one that it is the baseline of, unless it was read before."""
    if isinstance(baseline, Profile):
        return baseline._profile
    log, options = source(baseline, None, {})
    return log.profile() or (log, options if isinstance(baseline, Held) else reading)


def detect(
    data: Data,
    baseline: Data | None = None,
    *,
    lengths: ArrayLike | None = None,
    false_alarms: float | None = None,
    group_by: str | None = None,
    lstm: bool = False,
    method: str | None = None,
    threshold: float | None = None,
    labels: Path | None = None,
    seed: int | None = None,
    **reading: Unpack[Reading],
) -> Detection:
    """Score each case, and say which are unusual and why.

    The `baseline` is a log of normal behaviour or its `Profile`, and by default the log itself. `false_alarms` is the
    share of flagged cases that may be false. `method="box-plot"` is the thesis's. `labels` is a file of truths.
    """
    log, options = source(data, lengths, reading)
    own = {"false_alarms": false_alarms, "group_by": group_by, "lstm": lstm, "method": method, "threshold": threshold}
    given = None if baseline is None else normal(baseline, options)
    return Detection(*_native.detect(log, options, given, {**own, "labels": labels, "seed": seed}))


def compare(before: Data, after: Data, **reading: Unpack[Reading]) -> Table:
    """The transitions and delays that differ significantly between two logs."""
    log, options = source(after, None, reading)
    return Table(_native.compare(normal(before, options), log, options))
