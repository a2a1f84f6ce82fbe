"""Which driver serves which source, and which module maps which of KEDA's trigger types."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from metrics_adapter.sources.base import Driver
from weir_core.net.addresses import AddressPolicy

if TYPE_CHECKING:
    from weir_core.sources.keda.trigger import Mapped, Trigger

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
    "apache-kafka": "weir_core.sources.keda.kafka",
    "aws-cloudwatch": "weir_core.sources.keda.aws",
    "aws-kinesis-stream": "weir_core.sources.keda.aws",
    "aws-sqs-queue": "weir_core.sources.keda.aws",
    "azure-blob": "weir_core.sources.keda.azure_storage",
    "azure-queue": "weir_core.sources.keda.azure_storage",
    "external": "weir_core.sources.keda.grpc",
    "external-push": "weir_core.sources.keda.grpc",
    "graphite": "weir_core.sources.keda.graphite",
    "kafka": "weir_core.sources.keda.kafka",
    "kubernetes-workload": "metrics_adapter.sources.pods",
    "metrics-api": "weir_core.sources.keda.http",
    "mongodb": "weir_core.sources.keda.mongodb",
    "mysql": "weir_core.sources.keda.mysql",
    "nats-jetstream": "weir_core.sources.keda.nats",
    "postgresql": "weir_core.sources.keda.postgresql",
    "prometheus": "weir_core.sources.keda.prometheus",
    "rabbitmq": "weir_core.sources.keda.rabbitmq",
    "redis": "weir_core.sources.keda.redis",
    "redis-cluster": "weir_core.sources.keda.redis",
    "redis-cluster-streams": "weir_core.sources.keda.redis",
    "redis-sentinel": "weir_core.sources.keda.redis",
    "redis-sentinel-streams": "weir_core.sources.keda.redis",
    "redis-streams": "weir_core.sources.keda.redis",
    "stan": "weir_core.sources.keda.nats",
}


def load_driver(source: str, policy: AddressPolicy) -> Driver[Any]:
    module, name = _DRIVERS[source]
    driver: Driver[Any] = getattr(import_module(module), name)(policy)
    return driver


def load_keda_mapping(trigger_type: str) -> "Callable[[Trigger], Mapped]":
    mapping: Callable[[Trigger], Mapped] = import_module(KEDA_TYPES[trigger_type]).map_trigger
    return mapping
