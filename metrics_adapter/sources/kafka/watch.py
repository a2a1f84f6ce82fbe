"""One watched query: which partitions it covers, and the report that their rows add up to."""

from collections.abc import Mapping, Sequence

from metrics_adapter.sources.kafka import faults, lag
from metrics_adapter.sources.kafka.cluster import Topic
from metrics_adapter.sources.kafka.groups import Group
from metrics_adapter.sources.kafka.lag import NO_COMMIT, Row
from metrics_adapter.sources.kafka.model import Outcome, Query, Report, Unknown
from metrics_adapter.sources.kafka.patterns import TopicPattern
from metrics_adapter.sources.kafka.trend import Trend
from weir_core.errors import WeirError

Rows = dict[str, list[Row]]

_NOTES = {
    "NoCommit": "the group has no commit on {}; the lag there follows offsetResetPolicy",
    "CommitBeforeStart": "records were deleted before the group read them, on {}; they are not counted",
    "CommitPastEnd": "the commit is past the end of {}; reset the group's offsets",
    "UpperBound": "compaction leaves gaps in {}, so the lag is an upper bound",
    "MarkersCounted": "transaction markers in {} count as lag, and records have no age; grant Read on the topic",
    "CommitNotAdvancing": "there is lag but commits are not advancing on {}; check the consumer",
}


class Watch:
    __slots__ = (
        "_matched",
        "_meter",
        "_pattern",
        "_ranges",
        "_seen",
        "busy",
        "due",
        "group",
        "interval",
        "key",
        "last",
        "query",
        "trend",
    )

    def __init__(self, key: int, query: Query, interval: float, group: Group) -> None:
        self.key, self.query, self.interval, self.group = key, query, interval, group
        self.due = 0.0
        self.busy = False
        self.last: Outcome | None = None
        self.trend = Trend()
        self._meter = None
        if query.metered:
            from metrics_adapter.sizing.meter import Meter  # it takes memory that a child with no maxDelay can save

            self._meter = Meter()
        self._ranges: Sequence[range] | None = None
        self._pattern: TopicPattern | None = None
        self._matched: tuple[Sequence[str], Sequence[str]] = ((), ())
        self._seen: tuple[Topic, ...] = ()

    def topic_names(self, commits: Mapping[str, object], every: Sequence[str]) -> Sequence[str]:
        """`every` is what a pattern is matched against. Raises WeirError."""
        query = self.query
        if query.partitions and self._ranges is None:
            self._ranges = lag.parse_ranges(query.partitions)
        if not query.pattern:
            return query.topics or self.group.subscription or sorted(commits)
        self._pattern = self._pattern or TopicPattern(query.pattern)
        if self._matched[0] is not every:
            self._matched = (every, self._pattern.matches(every))
        return self._matched[1]

    def cover(self, topics: Sequence[Topic]) -> dict[str, Sequence[int]] | Unknown:
        """The partitions to count in each of the topics that `topic_names` gave."""
        covered, missing = {}, None
        for topic in topics:
            if code := topic.info.error:
                missing = unknown(faults.topic_fault(code, topic.name))
                # A consumer can subscribe to a topic that is not there, and has no work from it.
                if self.query.topics or code != faults.UNKNOWN_TOPIC:
                    return missing
            elif partitions := lag.select(len(topic.info.leaders), self._ranges):
                covered[topic.name] = partitions
        if covered:
            return covered
        if topics:
            return missing or Unknown("NoPartitions", "the topics have none of these partitions; correct partitions")
        if self.query.pattern:
            return Unknown("NoTopics", "no topic that the login may describe matches topicPattern; check both")
        message = f"group {self.query.group!r} has no subscription and no commits; check its name, or name its topics"
        return Unknown("NoTopics", message, awake=True)

    def report(self, rows: Rows, topics: tuple[Topic, ...], now: float) -> Report:
        """`topics` are those of `rows`, in order. `now` is when the sweep began."""
        if topics != self._seen:
            for topic in set(self._seen).difference(topics):
                self.trend.forget(topic.name)
                if self._meter:
                    self._meter.forget(topic.name)
            self._seen = topics
        members = self.group.members
        movement = self.trend.observe(rows, members, now)
        noted: dict[str, list[str]] = {}
        totals, held, oldest = [], 0, None
        for topic, (name, listed) in zip(topics, rows.items(), strict=True):
            total = 0
            for partition, committed, start, end, waiting, _, count, scan in listed:
                total += count
                held += waiting
                if not start <= committed <= end + waiting:
                    reason = "CommitPastEnd" if committed > end else "CommitBeforeStart"
                    noted.setdefault("NoCommit" if committed == NO_COMMIT else reason, []).append(f"{name}-{partition}")
                if scan and scan.oldest and (oldest is None or scan.oldest < oldest):
                    oldest = scan.oldest
            totals.append((name, total))
            if total and topic.compacted:
                noted.setdefault("UpperBound", []).append(name)
            if total and now < topic.read_denied_until:
                noted.setdefault("MarkersCounted", []).append(name)
        if movement.stuck:
            noted["CommitNotAdvancing"] = [f"{name}-{partition}" for name, partition in movement.stuck]
        details = {
            "arrivalRate": movement.arrival_rate,
            "consumptionRate": movement.consumption_rate,
            "heldByTransactions": held if self.query.read_committed else None,
            "members": members,
            "oldestRecordAgeSeconds": None if any(total for _, total in totals) else 0.0,
        }
        return Report(
            topics=tuple(totals),
            # Records written before a first commit would be skipped by a consumer that starts later.
            awake="NoCommit" in noted and not self.query.earliest,
            flowing=movement.flowing,
            partitions=lag.useful_consumers([len(listed) for listed in rows.values()], self.group.assignor),
            after_commit=movement.after_commit,
            notes=tuple((reason, _NOTES[reason].format(_some(places))) for reason, places in noted.items()),
            details={name: value for name, value in details.items() if value is not None},
            oldest=oldest,
            flow=self._meter.observe(rows, members, now) if self._meter else None,
        )


def unknown(error: WeirError) -> Unknown:
    return Unknown(error.reason, error.message)


def _some(places: list[str]) -> str:
    return ", ".join(places[:3]) + (f" and {len(places) - 3} more" if len(places) > 3 else "")
