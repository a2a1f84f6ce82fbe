"""A signal: one question to one system, and what its answer means for the replica count."""

from decimal import Decimal
from fractions import Fraction
from typing import Annotated, ClassVar

from weir_core.resources.base import SHARED, DnsLabel, Field, Model, Quantity, Rule, exactly_one_of
from weir_core.resources.connection import SYSTEMS, ConnectionRef
from weir_core.resources.forecast import Forecast
from weir_core.resources.queries import ConnectQuery, KafkaQuery, PrometheusQuery
from weir_core.resources.shares import Share
from weir_core.resources.targets import Target
from weir_core.sources.aws import AwsQuery
from weir_core.sources.azure_storage import AzureStorageQuery
from weir_core.sources.graphite import GraphiteQuery
from weir_core.sources.grpc import GrpcQuery
from weir_core.sources.http import HttpQuery
from weir_core.sources.mongodb import MongodbQuery
from weir_core.sources.mysql import MysqlQuery
from weir_core.sources.nats import NatsQuery
from weir_core.sources.pods import PodsQuery
from weir_core.sources.postgresql import PostgresqlQuery
from weir_core.sources.rabbitmq import RabbitQuery
from weir_core.sources.redis import RedisQuery

# The first is Weir's own metric; Kubernetes reads the others as subresources of the namespace.
RESERVED_NAMES = ["kafka-consumer-lag", "status", "finalize"]
RESERVED_MESSAGE = "kafka-consumer-lag, status and finalize are reserved names"

SOURCES = (*SYSTEMS, "pods")


class Question(Model):
    """The fields that a signal and a Metric share. Each source's key is also its Connection's key."""

    kafka: KafkaQuery | None = None
    """The lag of a consumer group, in records."""
    prometheus: PrometheusQuery | None = None
    """The result of an instant query."""
    kafka_connect: ConnectQuery | None = None
    """The tasks wanted of a Connect cluster, over all its connectors. It scales the workers."""
    postgresql: PostgresqlQuery | None = None
    """The number that a PostgreSQL query gives."""
    mysql: MysqlQuery | None = None
    """The number that a MySQL query gives."""
    mongodb: MongodbQuery | None = None
    """The documents that match a filter."""
    graphite: GraphiteQuery | None = None
    """The latest whole point of a Graphite series."""
    http: HttpQuery | None = None
    """One number in an HTTP endpoint's answer."""
    nats: NatsQuery | None = None
    """A JetStream consumer's pending and unacknowledged messages."""
    rabbitmq: RabbitQuery | None = None
    """The length or a rate of RabbitMQ queues."""
    redis: RedisQuery | None = None
    """The length of a Redis key, or what a consumer group has left of a stream."""
    aws: AwsQuery | None = None
    """The messages in an SQS queue, the open shards of a Kinesis stream, or a CloudWatch metric."""
    azure_storage: AzureStorageQuery | None = None
    """The messages in an Azure Storage queue, or the blobs in a container."""
    grpc: GrpcQuery | None = None
    """The metric of a plug-in, which also says whether the workload must run."""
    pods: PodsQuery | None = None
    """The unfinished pods of this namespace that match a selector. It takes no `connectionRef`."""

    rules: ClassVar[tuple[Rule, ...]] = (
        exactly_one_of(*SOURCES),
        Rule(
            "pods takes no connectionRef",
            "!has(self.pods) || !has(self.connectionRef)",
            lambda question: question.pods is None or question.connection_ref is None,
            "connectionRef",
        ),
    )

    @property
    def source(self) -> str:
        """The name of the one source field that is set."""
        return next(name for name in SOURCES if getattr(self, name) is not None)

    @property
    def query(self) -> Model:
        query: Model = getattr(self, self.source)
        return query

    @property
    def reads_a_queue(self) -> bool:
        """Whether the source knows if its value counts work in flight. Of a user's own query it cannot."""
        queues = (self.aws and self.aws.sqs, self.azure_storage and self.azure_storage.queue)
        return any((self.kafka, self.nats, self.rabbitmq, self.redis, *queues))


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
            "maxDelay is only for a Kafka signal",
            "!has(self.target) || !has(self.target.maxDelay) || has(self.kafka)",
            lambda signal: not signal.sized or signal.kafka is not None,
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
    """The system to ask. Every source but `pods` needs one."""

    rules = (
        *Question.rules,
        Rule(
            "every source but pods needs a connectionRef",
            "has(self.pods) || has(self.connectionRef)",
            lambda metric: metric.pods is not None or metric.connection_ref is not None,
            "connectionRef",
        ),
        Rule(
            "a Metric must name the consumer group",
            "!has(self.kafka) || has(self.kafka.consumerGroup)",
            lambda metric: metric.kafka is None or metric.kafka.consumer_group is not None,
            "kafka.consumerGroup",
        ),
    )
