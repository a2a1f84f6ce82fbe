"""What a signal asks of each kind of system."""

from typing import Annotated, Literal

from weir_core.resources.base import Field, FieldError, Model, PositiveCount, at_most_one_of

MAX_QUERY_LENGTH = 16_384

TopicName = Annotated[str, Field(pattern=r"^[-A-Za-z0-9_.]+$", max_length=249)]
PartitionList = Annotated[
    str, Field(pattern=r"^ *[0-9]{1,9}(-[0-9]{1,9})?( *, *[0-9]{1,9}(-[0-9]{1,9})?)* *$", max_length=1024)
]


class KafkaQuery(Model):
    consumer_group: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """The group whose lag is measured. A connector's own group by default."""
    topics: Annotated[tuple[TopicName, ...], Field(min_length=1, max_length=1024)] | None = None
    """The topics to count. By default the group's live subscription, else the topics that it has commits on."""
    topic_pattern: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """A regular expression that a topic's whole name must match, in place of `topics`."""
    partitions: PartitionList | None = None
    """The partitions to count in each topic, like `0,3,8-11`; each part must exist in some topic. All by default."""
    offset_reset_policy: Literal["earliest", "latest"] | None = None
    """The consumer's `auto.offset.reset`; a connector's own by default. With `latest` the workload stays awake until
    every partition has a commit. Left out, it is the same, except that an empty partition needs none."""
    isolation_level: Literal["read_committed", "read_uncommitted"] | None = None
    """The consumer's isolation level: by default `read_uncommitted`, as in Kafka's own consumer."""
    consumers_per_replica: PositiveCount = 1
    """How many members of the group one replica runs."""
    allow_idle_consumers: bool = False
    """Let this signal ask for more consumers than there are partitions."""

    rules = (at_most_one_of("topics", "topic_pattern"),)

    def check(self) -> None:
        for first, _, last in (span.partition("-") for span in (self.partitions or "").split(",")):
            if last and int(last) < int(first):
                raise FieldError("partitions", f"the range {first.strip()}-{last.strip()} runs backwards")


class MeteredQuery(KafkaQuery):
    """The same question for `maxDelay`. Its samples also have a flow, which takes memory for each partition."""


class PrometheusQuery(Model):
    query: Annotated[str, Field(min_length=1, max_length=MAX_QUERY_LENGTH)]
    """An instant query that gives a vector or a scalar."""
    on_empty: Literal["Error", "Zero"] = "Error"
    """What a result with no series means."""
    on_nan: Literal["Error", "Zero"] = Field("Error", alias="onNaN")
    """What NaN means."""


class ConnectQuery(Model):
    """It has no settings."""
