"""Which driver serves which source, and which module maps which of KEDA's trigger types."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from metrics_adapter.sources.base import Driver
from weir_core.net.addresses import AddressPolicy

if TYPE_CHECKING:
    from metrics_adapter.sources.keda import Mapped, Trigger

# By the source's field in a signal. Imported on first use, so that an unused client library costs no memory.
_DRIVERS = {
    "aws": ("metrics_adapter.sources.aws.driver", "AwsDriver"),
    "azure_storage": ("metrics_adapter.sources.azure_storage.driver", "AzureStorageDriver"),
    "grpc": ("metrics_adapter.sources.grpc.driver", "GrpcDriver"),
    "graphite": ("metrics_adapter.sources.graphite", "GraphiteDriver"),
    "http": ("metrics_adapter.sources.http", "HttpDriver"),
    "kafka": ("metrics_adapter.sources.kafka.driver", "KafkaDriver"),
    "kafka_connect": ("metrics_adapter.sources.connect", "ConnectDriver"),
    "mongodb": ("metrics_adapter.sources.mongodb.driver", "MongodbDriver"),
    "mysql": ("metrics_adapter.sources.mysql.driver", "MysqlDriver"),
    "nats": ("metrics_adapter.sources.nats.driver", "NatsDriver"),
    "postgresql": ("metrics_adapter.sources.postgresql.driver", "PostgresqlDriver"),
    "prometheus": ("metrics_adapter.sources.prometheus", "PrometheusDriver"),
    "rabbitmq": ("metrics_adapter.sources.rabbitmq.driver", "RabbitDriver"),
    "redis": ("metrics_adapter.sources.redis.driver", "RedisDriver"),
}

# By KEDA's trigger type, the module whose `map_trigger` imports it (see `keda`). It must not need a client library.
KEDA_TYPES = {
    "apache-kafka": "metrics_adapter.sources.kafka.keda",
    "aws-cloudwatch": "metrics_adapter.sources.aws.keda",
    "aws-kinesis-stream": "metrics_adapter.sources.aws.keda",
    "aws-sqs-queue": "metrics_adapter.sources.aws.keda",
    "azure-blob": "metrics_adapter.sources.azure_storage.keda",
    "azure-queue": "metrics_adapter.sources.azure_storage.keda",
    "external": "metrics_adapter.sources.grpc.keda",
    "external-push": "metrics_adapter.sources.grpc.keda",
    "graphite": "metrics_adapter.sources.graphite_keda",
    "kafka": "metrics_adapter.sources.kafka.keda",
    "kubernetes-workload": "metrics_adapter.sources.pods",
    "metrics-api": "metrics_adapter.sources.http_keda",
    "mongodb": "metrics_adapter.sources.mongodb.keda",
    "mysql": "metrics_adapter.sources.mysql.keda",
    "nats-jetstream": "metrics_adapter.sources.nats.keda",
    "postgresql": "metrics_adapter.sources.postgresql.keda",
    "prometheus": "metrics_adapter.sources.prometheus_keda",
    "rabbitmq": "metrics_adapter.sources.rabbitmq.keda",
    "redis": "metrics_adapter.sources.redis.keda",
    "redis-cluster": "metrics_adapter.sources.redis.keda",
    "redis-cluster-streams": "metrics_adapter.sources.redis.keda",
    "redis-sentinel": "metrics_adapter.sources.redis.keda",
    "redis-sentinel-streams": "metrics_adapter.sources.redis.keda",
    "redis-streams": "metrics_adapter.sources.redis.keda",
    "stan": "metrics_adapter.sources.nats.keda",
}


def load_driver(source: str, policy: AddressPolicy) -> Driver[Any]:
    module, name = _DRIVERS[source]
    driver: Driver[Any] = getattr(import_module(module), name)(policy)
    return driver


def load_keda_mapping(trigger_type: str) -> "Callable[[Trigger], Mapped]":
    mapping: Callable[[Trigger], Mapped] = import_module(KEDA_TYPES[trigger_type]).map_trigger
    return mapping
