"""From each partition's offsets to a Flow.

Lag saws with the commits, so a consumer's position is known only just after one. The backlog is what a commit leaves
of the records that were there a sweep earlier, and a pace is timed from commit to commit.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import median_low

from metrics_adapter.sizing.flow import FIRST_PATIENCE, Flow, Stretch, patience
from metrics_adapter.sources.kafka.lag import Row

_SHARE_WINDOW = 15.0
"""The time constant of a partition's share of the arrivals."""
_IN_FLIGHT = 1.0
"""A consumer that keeps up may still leave this many seconds of records, and one more, out of a commit."""
_LEAST_STRETCH = 10.0
_RAGGED_COMMITS = 4
_LEAST_RECORDS = 20
_GROUPS = 8
_STARVING = 20
"""How many times the usual patience a partition may wait while its consumer works off the others."""


class _Track:
    __slots__ = (
        "commit",
        "committed",
        "end",
        "gap",
        "gap_began",
        "lag",
        "left",
        "mark",
        "name",
        "position",
        "rate",
        "stuck",
        "waiting",
    )

    def __init__(self, topic: str, row: Row, now: float) -> None:
        self.name = (topic, row.partition)
        self.end, self.committed, self.position, self.lag = row.end, row.committed, row.position, row.lag
        self.rate = 0.0
        self.left: int | None = None
        """The backlog."""
        self.stuck = False
        """It stays so until it commits, whatever the others do."""
        self.waiting = now
        """Since when there has been lag and no commit."""
        self.commit = -math.inf
        """When the last commit was seen."""
        self.gap = 0.0
        """Between the last two commits that had records waiting for them."""
        self.gap_began = -math.inf
        self.mark: tuple[float, int, int, bool] | None = None
        """Where the stretch began: the time, the position, the end, and whether there was a backlog."""


class Meter:
    """One query's history."""

    def __init__(self) -> None:
        self._tracks: dict[str, list[_Track]] = {}
        self._now: float | None = None
        self._step = 0.0
        self._interval: float | None = None
        self._median = 0.0
        self._silent_since: float | None = None
        self._caught_up_at = -math.inf
        """When a partition with a backlog last had a commit."""
        self._stretch: Stretch | None = None
        self._began = -math.inf
        self._fewest_behind = 0
        self._backlog_before = 0
        self._read = 0
        self._ragged = False
        """A partition with records has missed a commit in this stretch, so it has no pace from commit to commit."""
        self._members: int | None = None
        self._rebalanced_at = -math.inf

    def forget(self, topic: str) -> None:
        """Drop a topic whose offsets have begun anew."""
        self._tracks.pop(topic, None)

    def observe(self, topics: Mapping[str, Sequence[Row]], members: int | None, now: float) -> Flow:
        """Take in one sweep. A topic's rows are in the same order each time; new partitions come last."""
        step = self._step = 0.0 if self._now is None else max(0.0, now - self._now)
        if members != self._members and self._now is not None:
            self._rebalanced_at = now
        self._now, self._members = now, members
        known, self._tracks = self._tracks, {}
        every: list[_Track] = []
        arrived, moved = 0, False
        for topic, rows in topics.items():
            tracks = self._tracks[topic] = known.get(topic, [])[: len(rows)]
            tracks.extend(_Track(topic, row, now) for row in rows[len(tracks) :])
            count, committed = self._advance(tracks, rows, now)
            arrived, moved = arrived + count, moved or committed
            every += tracks
        pause = 0.0
        if moved and self._silent_since is not None and self._interval is not None:
            pause = max(0.0, now - self._silent_since - max(self._interval, step))
        if moved or self._silent_since is None:
            self._silent_since = now
        if moved and self._interval is None:
            self._time_commits(every)
        flow = self._add_up(every, members, arrived / step if step else None, pause, now)
        if not flow.lag:
            self._silent_since = None
        self._fewest_behind = min(self._fewest_behind, flow.behind)
        commits = (self._interval or 0.0) * (_RAGGED_COMMITS if self._ragged else 1)
        long_enough = now - self._began >= max(_LEAST_STRETCH, 3 * step, commits)
        if moved and long_enough and (self._read >= _LEAST_RECORDS + 2 * len(every) or self._began == -math.inf):
            self._time_commits(every)
            self._end_stretch(every, flow, now)
            flow = flow._replace(stretch=self._stretch)
        return flow

    def _advance(self, tracks: list[_Track], rows: Sequence[Row], now: float) -> tuple[int, bool]:
        """How many records arrived, and whether there was a commit."""
        step, overdue, total, read = self._step, self._overdue(), 0, 0
        keep = math.exp(-step / _SHARE_WINDOW)
        gain = (1 - keep) / step if step else 0.0
        for track, (_, committed, _, end, _, position, lag, _) in zip(tracks, rows, strict=True):
            arrived = end - track.end if end > track.end else 0
            total += arrived
            track.rate = track.rate * keep + arrived * gain
            if committed > track.committed:
                read += position - track.position if position > track.position else 1
                gap = now - track.commit
                if gap <= 2 * (step + now - track.waiting if track.lag else step):
                    track.gap, track.gap_began = gap, track.commit
                left = lag - arrived
                if left <= track.rate * _IN_FLIGHT + 1:
                    left = 0
                missed = track.lag and now - track.waiting > overdue
                if left or track.left or missed:
                    self._caught_up_at = now
                    self._ragged = self._ragged or bool(missed)
                track.left, track.commit, track.waiting, track.stuck = left, now, now, False
            elif committed < track.committed:
                track.left, track.commit, track.waiting, track.mark = lag, -math.inf, now, None
            elif not track.lag:
                track.waiting = now
            track.end, track.committed, track.position, track.lag = end, committed, position, lag
        self._read += read
        return total, read > 0

    def _overdue(self) -> float:
        """After how many seconds a commit is missing, and not merely yet to come."""
        return FIRST_PATIENCE if self._interval is None else 1.5 * self._interval + self._step

    def _time_commits(self, tracks: list[_Track]) -> None:
        # The median passes over partitions that waited their turn; the larger of two, over a rebalance's early commit.
        if gaps := [track.gap for track in tracks if track.gap_began > self._rebalanced_at]:
            before, self._median = self._median, median_low(gaps)
            self._interval = round(max(before, self._median), 1)

    def _add_up(self, tracks: list[_Track], members: int | None, rate: float | None, pause: float, now: float) -> Flow:
        overdue, limit = self._overdue(), patience(self._interval)
        silence = 0.0 if self._silent_since is None else now - self._silent_since
        silent = silence > min(overdue, limit)
        # A consumer that is behind may read one partition at a time, and the others then wait without a commit.
        starving, idle = now - self._caught_up_at <= overdue, now - self._caught_up_at > limit
        lag = backlog = behind = stuck = 0
        rates = behind_rates = most = 0.0
        complete, top, waiting = True, None, None
        for track in tracks:
            left = track.left
            if not track.lag:
                left, track.left, track.stuck = 0, 0, False
            else:
                lag += track.lag
                waited = now - track.waiting
                if waited > overdue and waited > 1.5 * track.gap:
                    if not track.stuck and (silent or (starving and waited < _STARVING * limit)):
                        left, self._ragged = track.lag, True
                    elif track.stuck or (waited > max(limit, 3 * track.gap) and (idle or waited >= _STARVING * limit)):
                        track.stuck = True
                        left, stuck, waiting = 0, stuck + 1, waiting or track
                if left is None:
                    left, complete = 0, False
                elif left:
                    left = min(left, track.lag)
                    backlog, behind, behind_rates = backlog + left, behind + 1, behind_rates + track.rate
            rates += track.rate
            if (work := track.rate * _SHARE_WINDOW + left) > most:
                most, top = work, (track, left)
        if silence and not waiting:
            waiting = next((track for track in tracks if track.lag), None)
        busy = top is not None and bool(lag or rate)
        return Flow(
            partitions=len(tracks),
            members=members,
            arrival_rate=rate,
            lag=lag,
            backlog=backlog,
            complete=complete,
            behind=behind,
            behind_share=behind_rates / rates if rates else 0.0,
            top=_name(top[0]) if top and busy else "",
            top_share=top[0].rate / rates if top and busy and rates else 0.0,
            top_backlog=top[1] if top else 0,
            stuck=stuck,
            waiting=_name(waiting) if waiting else "",
            silence=silence if lag else 0.0,
            pause=pause,
            commit_interval=self._interval,
            stretch=self._stretch,
        )

    def _end_stretch(self, tracks: list[_Track], flow: Flow, now: float) -> None:
        overdue, seconds, whole = self._overdue(), now - self._began, self._began > -math.inf
        paces, pressed, earliest = [], [], now
        for track in tracks:
            # A partition that has missed a commit has not moved, so its position is known for now too.
            recent = track.commit > -math.inf and now - track.commit <= overdue
            unknown = not recent and track.left is None and now - track.waiting <= overdue
            mark, time = track.mark, track.commit if recent else now
            track.mark = None if unknown else (time, track.position, track.end, bool(track.left))
            if mark is None:
                whole = False
                continue
            read, earliest = track.position - mark[1], min(earliest, mark[0])
            if track.lag and time <= mark[0]:
                track.mark, whole = mark, whole and self._ragged
            if self._ragged:
                pressed.append(pace := read / seconds)
            elif time <= mark[0]:
                pace = 0.0
            elif mark[3] or track.left:
                pressed.append(pace := read / (time - mark[0]))
            else:  # it kept up, and arrivals are timed exactly
                pace = min(read / (time - mark[0]), (track.end - mark[2]) / seconds)
            paces.append(pace)
        if whole:
            blur = self._step + (self._interval or 0.0) * self._ragged if pressed else 0.0
            self._stretch = self._summarize(sorted(paces), max(pressed, default=0.0), flow, now - earliest, blur, now)
        self._began, self._fewest_behind, self._backlog_before = now, flow.behind, flow.backlog
        self._read, self._ragged = 0, False

    def _summarize(
        self, paces: list[float], pressed: float, flow: Flow, reach: float, blur: float, now: float
    ) -> Stretch:
        count, total, seconds = len(paces), sum(paces), now - self._began
        groups = min(count, _GROUPS)
        parts = (paces[count * index // groups : count * (index + 1) // groups] for index in range(groups))
        # A consumer that commits a batch late always leaves about one commit's worth, however idle it is.
        change, worth = flow.backlog - self._backlog_before, total * flow.behind / count
        real = abs(change) > 0.05 * worth * seconds or flow.backlog > 2 * worth * (self._interval or seconds)
        return Stretch(
            serial=self._stretch.serial + 1 if self._stretch else 0,
            seconds=seconds,
            reach=reach,
            error=blur / seconds,
            total=total,
            paces=tuple(sum(part) / len(part) for part in parts),
            fastest=paces[-1] / (1 + blur / seconds) if self._ragged else paces[-1],
            behind=self._fewest_behind if real and self._caught_up_at > self._began else 0,
            heavy=pressed >= total / count,
            draining=change < 0,
        )


def _name(track: _Track) -> str:
    return "{}-{}".format(*track.name)
