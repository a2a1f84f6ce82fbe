"""A signal: one question to one system, and what its answer means for the replica count."""

from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, ClassVar

from weir_core.resources.access import ConnectionRef
from weir_core.resources.base import (
    SHARED,
    DnsLabel,
    Field,
    FieldError,
    Model,
    Quantity,
    Rule,
    exactly_one_of,
    one_field_each,
    to_camel,
)
from weir_core.resources.declaration import Query, Reports
from weir_core.resources.forecast import Forecast
from weir_core.resources.registry import SOURCES, WITHOUT_CONNECTION
from weir_core.resources.shares import Share
from weir_core.resources.targets import Target

# The first is Weir's own metric; Kubernetes reads the others as subresources of the namespace.
RESERVED_NAMES = ["kafka-consumer-lag", "status", "finalize"]
RESERVED_MESSAGE = "kafka-consumer-lag, status and finalize are reserved names"

UNCONNECTED = " or ".join(map(to_camel, WITHOUT_CONNECTION))
"""The sources that take no `connectionRef`, for messages."""

_SIZABLE = [source.key for source in SOURCES.values() if source.reports]

if TYPE_CHECKING:
    from weir_core.sources.kafka import KafkaQuery
    from weir_core.sources.kafka_connect import ConnectQuery
    from weir_core.sources.prometheus import PrometheusQuery
    from weir_core.sources.scrape import ScrapeQuery

    class _Queries(Model):
        """Those that a feature is about: connectors, `maxDelay` and history."""

        kafka: KafkaQuery | None = None
        kafka_connect: ConnectQuery | None = None
        prometheus: PrometheusQuery | None = None
        scrape: ScrapeQuery | None = None
else:
    _Queries = one_field_each({name: source.query for name, source in SOURCES.items()})


def cel_unconnected(question: str) -> str:
    """`Question.unconnected`, in CEL."""
    return "(" + " || ".join(f"has({question}.{to_camel(name)})" for name in WITHOUT_CONNECTION) + ")"


class Question(_Queries):
    """The fields that a signal and a Metric share. Each source's key is also its Connection's key."""

    rules: ClassVar[tuple[Rule, ...]] = (
        exactly_one_of(*SOURCES),
        Rule(
            f"{UNCONNECTED} takes no connectionRef",
            f"!{cel_unconnected('self')} || !has(self.connectionRef)",
            lambda question: not question.unconnected or question.connection_ref is None,
            "connectionRef",
        ),
    )

    @property
    def source(self) -> str:
        """The name of the one source field that is set."""
        return next(name for name in SOURCES if getattr(self, name) is not None)

    @property
    def query(self) -> Query:
        query: Query = getattr(self, self.source)
        return query

    @property
    def unconnected(self) -> bool:
        """Whether its source has no Connection, and is read in the asker's own namespace."""
        return any(getattr(self, name) is not None for name in WITHOUT_CONNECTION)

    @property
    def unit(self) -> str:
        unit = SOURCES[self.source].unit
        return unit(self.query) if callable(unit) else unit

    @property
    def reads_a_queue(self) -> bool:
        is_queue = SOURCES[self.source].is_queue
        return is_queue(self.query) if callable(is_queue) else is_queue


def standalone_rules(what: str) -> tuple[Rule, ...]:
    """For a Question that has no connector to take its defaults from."""
    return (
        *Question.rules,
        Rule(
            f"every source but {UNCONNECTED} needs a connectionRef",
            f"{cel_unconnected('self')} || has(self.connectionRef)",
            lambda question: question.unconnected or question.connection_ref is not None,
            "connectionRef",
        ),
        Rule(
            f"{what} must name the consumer group, or a shareGroup",
            "!has(self.kafka) || has(self.kafka.consumerGroup) || has(self.kafka.shareGroup)",
            lambda question: question.kafka is None or question.kafka.group is not None,
            "kafka.consumerGroup",
        ),
    )


class Signal(Question):
    name: DnsLabel
    """Unique in this Autoscaler."""
    connection_ref: Annotated[ConnectionRef, SHARED] | None = None
    """The system to ask. For a connector's Kafka signal, the `kafkaRef` of its Connection by default."""
    target: Annotated[Target, SHARED] | None = None
    """What turns the value into a wish for replicas. Needed unless the formula stands in for this signal."""
    activation: Quantity = Field(Decimal(0))
    """The signal is awake above this value, in the source's own unit."""
    forecast: Annotated[Forecast, SHARED] | None = None
    """Predict the load, and ask for its replicas ahead of it."""
    share: Share | None = None
    """The part of the wish and of the partitions that is this Autoscaler's, like `2/3`. A FleetAutoscaler sets it."""

    rules = (
        *Question.rules,
        Rule(
            RESERVED_MESSAGE,
            f"!(self.name in {RESERVED_NAMES})",
            lambda signal: signal.name not in RESERVED_NAMES,
            "name",
        ),
        Rule(
            f"maxDelay is only for a signal of {', '.join(_SIZABLE[:-1])} or {_SIZABLE[-1]}",
            " || ".join(["!has(self.target) || !has(self.target.maxDelay)", *map("has(self.{})".format, _SIZABLE)]),
            lambda signal: not signal.sized or SOURCES[signal.source].reports is not None,
            "target.maxDelay",
        ),
        Rule(
            "it needs a target of averageValue or maxDelay",
            None,
            lambda signal: not signal.forecast or (signal.target is not None and signal.target.value is None),
            "forecast",
        ),
        Rule(
            "a target of value scales from the Autoscaler's own count, so it has no share; use averageValue",
            None,
            lambda signal: not signal.share or signal.target is None or signal.target.value is None,
            "share",
        ),
    )

    def check(self) -> None:
        declared = SOURCES[self.source].reports
        if not (self.sized and self.target and declared):
            return
        if isinstance(reports := declared(self.query), str):
            raise FieldError("target.maxDelay", reports)
        if not reports & (Reports.ARRIVALS | Reports.COMPLETIONS) and not self.target.replica_throughput:
            message = "this queue shows no traffic to learn from, so maxDelay needs the items a second of one replica"
            raise FieldError("target.replicaThroughput", message)
        if self.target.concurrency and self.assigned:
            raise FieldError("target.concurrency", "it is not for consumers that are assigned partitions; remove it")

    @property
    def assigned(self) -> bool:
        """Whether each of its partitions is read by one consumer."""
        declared = SOURCES[self.source].reports
        return isinstance(reports := declared and declared(self.query), Reports) and Reports.ASSIGNMENT in reports

    @property
    def fraction(self) -> Fraction | None:
        """`share` as a number."""
        return Fraction(self.share) if self.share else None

    @property
    def forecast_name(self) -> str:
        """The name that its forecast is served under. The underscore keeps it apart from signals."""
        return f"{self.name}_forecast"

    @property
    def sized(self) -> bool:
        """Whether the adapter serves a replica count for it, in place of its value."""
        return self.target is not None and self.target.max_delay is not None


class MetricSpec(Question):
    connection_ref: ConnectionRef | None = None
    """The system to ask. Every source but `cron` and `pods` needs one."""

    rules = (
        *standalone_rules("a Metric"),
        Rule(
            "scrape reads the pods of an Autoscaler's target, and a Metric has none",
            "!has(self.scrape)",
            lambda spec: spec.scrape is None,
            "scrape",
        ),
    )
