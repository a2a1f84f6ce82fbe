"""Connection and ClusterConnection: where a system is, and how to log in."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from weir_core.resources.access import Aws, HostPort, HttpSystem, OAuth, ShortText, Tls
from weir_core.resources.base import DnsLabel, Duration, Field, Model, ObjectName, Rule, at_most_one_of, exactly_one_of
from weir_core.resources.selector import LabelSelector
from weir_core.resources.values import SecretValue, Value
from weir_core.sources.aws import AwsSystem
from weir_core.sources.azure_storage import AzureStorageSystem
from weir_core.sources.graphite import GraphiteSystem
from weir_core.sources.grpc import GrpcSystem
from weir_core.sources.http import HttpEndpoint
from weir_core.sources.mongodb import MongodbSystem
from weir_core.sources.mysql import MysqlSystem
from weir_core.sources.nats import NatsSystem
from weir_core.sources.postgresql import PostgresqlSystem
from weir_core.sources.rabbitmq import RabbitSystem
from weir_core.sources.redis import RedisSystem


class ConnectionRef(Model):
    name: ObjectName
    """The name of a Connection in this namespace, or of a ClusterConnection."""
    kind: Literal["Connection", "ClusterConnection"] = "Connection"
    """Which of the two it is."""


class KafkaOAuth(OAuth):
    extensions: dict[str, str] | None = None
    """SASL extensions, such as Confluent's `logicalCluster` and `identityPoolId`."""


class Kerberos(Model):
    service_name: Annotated[str, Field(pattern=r"^[-A-Za-z0-9_.]+$", max_length=128)] = "kafka"
    """The first part of the brokers' principal."""


def _needed_by(key: str, *mechanisms: str) -> Rule:
    return Rule(
        f"{key} is needed by, and only by, mechanism {' or '.join(mechanisms)}",
        f"has(self.{key}) == (self.mechanism in {list(mechanisms)})",
        lambda sasl: (getattr(sasl, key) is not None) == (sasl.mechanism in mechanisms),
        key,
    )


class Sasl(Model):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM", "GSSAPI"]
    """The SASL mechanism."""
    username: Value | None = None
    """For PLAIN and SCRAM."""
    password: SecretValue | None = None
    """For PLAIN and SCRAM."""
    oauth: KafkaOAuth | None = None
    """For OAUTHBEARER."""
    aws: Aws | None = None
    """For AWS_MSK_IAM."""
    kerberos: Kerberos | None = None
    """For GSSAPI, which logs in with the pod's own keytab, and so only in a ClusterConnection."""

    rules = (
        _needed_by("username", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"),
        _needed_by("password", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"),
        _needed_by("oauth", "OAUTHBEARER"),
        _needed_by("aws", "AWS_MSK_IAM"),
        _needed_by("kerberos", "GSSAPI"),
    )


class KafkaSystem(Model):
    bootstrap_servers: Annotated[tuple[HostPort, ...], Field(min_length=1, max_length=64)] | None = None
    """Brokers, as HOST:PORT."""
    bootstrap_servers_from: Value | None = None
    """The same, separated by commas, from a Secret or a ConfigMap."""
    tls: Tls | None = None
    """Turns TLS on; `{}` trusts the system's roots."""
    sasl: Sasl | None = None
    """How to log in."""

    rules = (exactly_one_of("bootstrap_servers", "bootstrap_servers_from"),)


OWN_PARAMETERS = ("query", "time", "start", "end", "timeout")


class PrometheusParameter(Value):
    name: Annotated[str, Field(pattern=r"^[-A-Za-z0-9_.]+(\[\])?$", max_length=128)]
    """The parameter's name, which may repeat."""


class PrometheusSystem(HttpSystem):
    aws: Aws | None = None
    """Sign requests with SigV4, for Amazon Managed Service for Prometheus."""
    query_parameters: Annotated[tuple[PrometheusParameter, ...], Field(max_length=32)] = ()
    """Added to the URL of every query, such as OpenShift's `namespace` or Thanos' `dedup`."""

    rules = (  # type: ignore[assignment]  # it is one longer than the tuple that it replaces
        exactly_one_of("url", "url_from"),
        at_most_one_of("bearer_token", "basic_auth", "oauth", "aws"),
        Rule(
            f"none may be named {', '.join(OWN_PARAMETERS)}, which are Weir's to set",
            f"!has(self.queryParameters) || self.queryParameters.all(p, !(p.name in {list(OWN_PARAMETERS)}))",
            lambda system: not any(each.name in OWN_PARAMETERS for each in system.query_parameters),
            "queryParameters",
        ),
    )


class ConnectSystem(HttpSystem):
    kafka_ref: ConnectionRef | None = None
    """The Kafka cluster that its sinks read, for signals that name none. Its `kind` is this object's by default."""
    worker_selector: LabelSelector | None = None
    """The workers' pods, on which a connector's Resource, ContainerResource and Pods metrics are measured."""
    worker_namespace: DnsLabel | None = Field(None, json_schema_extra={"clusterOnly": True})
    """Their namespace; Weir's own by default. Only in a ClusterConnection."""
    allow_config_replace: bool = False
    """Scale connectors on workers before Kafka 3.8, which have no PATCH, by reading the config and writing it back
    whole. An edit that lands between the two calls is lost."""


SYSTEMS = (
    "kafka",
    "prometheus",
    "kafka_connect",
    "graphite",
    "http",
    "nats",
    "rabbitmq",
    "postgresql",
    "mysql",
    "mongodb",
    "redis",
    "aws",
    "azure_storage",
    "grpc",
)


class ConnectionSpec(Model):
    kafka: KafkaSystem | None = None
    """An Apache Kafka cluster."""
    prometheus: PrometheusSystem | None = None
    """A server with Prometheus' query API."""
    kafka_connect: ConnectSystem | None = None
    """A Kafka Connect cluster's REST API."""
    graphite: GraphiteSystem | None = None
    """A server with Graphite's render API."""
    http: HttpEndpoint | None = None
    """An endpoint that answers JSON, YAML or Prometheus text."""
    nats: NatsSystem | None = None
    """NATS servers with JetStream, or their monitoring endpoint."""
    rabbitmq: RabbitSystem | None = None
    """A RabbitMQ vhost, by AMQP or by the management API."""
    postgresql: PostgresqlSystem | None = None
    """A PostgreSQL database."""
    mysql: MysqlSystem | None = None
    """A MySQL or MariaDB database."""
    mongodb: MongodbSystem | None = None
    """A MongoDB server, replica set or sharded cluster."""
    redis: RedisSystem | None = None
    """A Redis server, cluster or set of sentinels."""
    aws: AwsSystem | None = None
    """SQS, Kinesis and CloudWatch in one AWS region."""
    azure_storage: AzureStorageSystem | None = None
    """An Azure Storage account."""
    grpc: GrpcSystem | None = None
    """A plug-in that speaks the protocol of external scalers."""
    refresh_interval: Duration | None = None
    """How often values are read: by default 2s for Kafka, 10s for the rest. A value's maximum age follows it."""

    rules = (
        exactly_one_of(*SYSTEMS),
        Rule(
            "must be between 1s and 1h",
            "!has(self.refreshInterval) || "
            "(duration(self.refreshInterval) >= duration('1s') && duration(self.refreshInterval) <= duration('1h'))",
            lambda spec: spec.refresh_interval is None or 1 <= spec.refresh_interval <= 3600,
            "refreshInterval",
        ),
    )

    @property
    def system(self) -> str:
        """The name of the one system field that is set."""
        return next(name for name in SYSTEMS if getattr(self, name) is not None)


class Grant(Model):
    namespace_selector: LabelSelector
    """The namespaces that may use it, and read all that its login can; `{}` is all of them."""
    connectors: Annotated[tuple[ShortText, ...], Field(max_length=256)] = ()
    """The connectors that they may scale, by name; `*` stands for any text. None by default."""

    def covers(self, connector: str) -> bool:
        # Only `*` is special: connector names may hold `?` and `[`.
        patterns = (pattern.replace("[", "[[]").replace("?", "[?]") for pattern in self.connectors)
        return any(fnmatchcase(connector, pattern) for pattern in patterns)


class ClusterConnectionSpec(ConnectionSpec):
    allow: Annotated[tuple[Grant, ...], Field(max_length=64)] = ()
    """Who may use it. Nobody by default."""


def values_in(model: Model, path: str) -> Iterator[tuple[str, Value | SecretValue]]:
    """Every Value and SecretValue under `model`, with its field's path."""
    if isinstance(model, Value | SecretValue):
        yield path, model
        return
    for name, info in type(model).model_fields.items():
        child = getattr(model, name)
        if isinstance(child, Model):
            yield from values_in(child, f"{path}.{info.alias}")
        elif isinstance(child, tuple):
            for index, item in enumerate(child):
                if isinstance(item, Model):
                    yield from values_in(item, f"{path}.{info.alias}[{index}]")
