"""What one leader has seen of a JobScaler's Jobs, and when. It does no I/O, and is told the time.

The maximum never rests on it. It keeps a sample from being met twice, and failing Jobs from being made without end.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from controller.jobs.objects import Job

QUICK = 60.0
"""A Job that fails within this has failed at once."""
FAILURES_TO_BACK_OFF = 3
_FIRST_WAIT = 10.0
_LONGEST_WAIT = 300.0
_REMEMBER = 900.0
_MOST_GONE = 5000


@dataclass(slots=True)
class Record:
    seen: float
    began: float | None = None
    """When it was seen to be pending no more."""
    ended: float | None = None
    """When it was seen to be finished or deleted."""
    judged: bool = False
    gone: bool = False


class JobHistory:
    def __init__(self, since: float) -> None:
        self.records: dict[str, Record] = {}
        self.since = since
        """It knows of every Job that has ended since then, so an older sample cannot be used."""
        self.retry_at: float | None = None
        """While Jobs fail at once, when the next one may be tried."""
        self._failures = 0
        self._last_failure = 0.0
        self._trials = 0

    def saw(self, job: Job, now: float) -> None:
        """Reports of a Job may come out of order, which can only make a time later than it was."""
        record = self.records.get(job.name)
        if record is None:
            record = self.records[job.name] = Record(now)
            if job.finished is not None and job.finished + 1 < self.since:  # its time is in whole seconds
                record.began = record.ended = job.finished + 1
                record.judged = True
        if not job.live:
            self._end(record, now)
        elif record.ended is None:
            record.began = None if job.phase == "Pending" else now if record.began is None else record.began
        if job.finished is not None and not record.judged:
            record.judged = True
            if job.phase == "Complete":
                self.reset_failures()
            elif job.finished - job.created < QUICK:
                self._failures, self._last_failure = self._failures + 1, now
                if self._failures >= FAILURES_TO_BACK_OFF and self.retry_at is None:
                    self.retry_at = now + _FIRST_WAIT

    def lost(self, names: Iterable[str], now: float) -> None:
        for name in names:
            if record := self.records.get(name):
                record.gone = True
                self._end(record, now)

    def tried(self, now: float) -> None:
        """Jobs were started."""
        if self.retry_at is not None:
            self._trials = min(self._trials + 1, 10)
            self.retry_at = now + min(_LONGEST_WAIT, _FIRST_WAIT * 2**self._trials)

    def reset_failures(self) -> None:
        self._failures, self._trials, self.retry_at = 0, 0, None

    def prune(self, now: float) -> None:
        """Ends a run of failures that a later Job has outlived, and forgets Jobs that are long gone."""
        working = (each for each in self.records.values() if each.ended is None and each.began is not None)
        if self._failures and any(self._last_failure <= each.seen <= now - QUICK for each in working):
            self.reset_failures()
        gone = sorted((each.ended or 0.0, name) for name, each in self.records.items() if each.gone)
        for index, (ended, name) in enumerate(gone):
            if ended > now - _REMEMBER and len(gone) - index <= _MOST_GONE:
                break
            self.since = max(self.since, ended)
            del self.records[name]

    @staticmethod
    def _end(record: Record, now: float) -> None:
        record.began = now if record.began is None else record.began
        record.ended = now if record.ended is None else record.ended
