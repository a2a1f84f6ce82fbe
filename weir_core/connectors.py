"""One connector, reached through Connect's REST API or through Strimzi's KafkaConnector."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from weir_core.connect import Config, ConnectClient, ConnectorStatus, configured_tasks, parse_status
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.kube.kinds import Document, Key
from weir_core.logins.http_system import base_url
from weir_core.net.addresses import AddressPolicy
from weir_core.sources.kafka_connect import ConnectSystem

STRIMZI_CLUSTER_LABEL = "strimzi.io/cluster"

_OVERRIDES = ("group.id", "bootstrap.servers", "auto.offset.reset", "isolation.level")
_KEPT = ("topics", "topics.regex", *(f"consumer.override.{key}" for key in _OVERRIDES))


@dataclass(frozen=True)
class ConnectorConfig:
    """All that Weir keeps of a config, so that no password stays in memory."""

    tasks_max: int | None
    """None if it is a placeholder."""
    consuming: dict[str, str] = field(default_factory=dict, repr=False)
    """The keys that say what a sink reads."""
    strimzi_cluster: str = ""

    @property
    def is_sink(self) -> bool:
        return "topics" in self.consuming or "topics.regex" in self.consuming


def _consuming(config: Config, status: ConnectorStatus) -> dict[str, str]:
    """Some sources have a `topics` key too, such as MirrorMaker's."""
    return {} if status.is_source else {key: text for key in _KEPT if (text := str(config.get(key) or "").strip())}


def cluster_id(endpoint: Endpoint) -> str:
    """Equal for Connections with one URL. It is a hash, since the URL may come from a Secret."""
    return hashlib.sha256(base_url(endpoint, endpoint.system(ConnectSystem)).lower().encode()).hexdigest()[:16]


def connector_id(cluster: str, name: str) -> str:
    return f"connector {name} of {cluster}"


class Connector(ABC):
    """Every method raises WeirError."""

    status_age = 0.0
    """For how many seconds after a change the status may still be the one from before."""

    @abstractmethod
    async def read(self) -> tuple[ConnectorConfig, ConnectorStatus]: ...

    @abstractmethod
    async def set_tasks(self, count: int) -> None: ...

    async def metadata(self) -> Document:
        """The Kubernetes metadata, where it has any."""
        return {}

    async def close(self) -> None:  # noqa: B027
        pass


class RestConnector(Connector):
    def __init__(self, endpoint: Endpoint, name: str, policy: AddressPolicy) -> None:
        self._client = ConnectClient(endpoint.under(policy))
        self._name = name

    async def read(self) -> tuple[ConnectorConfig, ConnectorStatus]:
        config, status = await self._client.config(self._name), await self._client.status(self._name)
        return ConnectorConfig(configured_tasks(config), _consuming(config, status)), status

    async def set_tasks(self, count: int) -> None:
        await self._client.set_tasks(self._name, count)

    async def close(self) -> None:
        await self._client.close()


class StrimziConnector(Connector):
    status_age = 150.0  # The operator copies it right after a change, and then every two minutes.

    def __init__(self, kube: Kube, discovery: Discovery, key: Key) -> None:
        self._kube = kube
        self._discovery = discovery
        self._key = key

    async def read(self) -> tuple[ConnectorConfig, ConnectorStatus]:
        document = await self._kube.find(await self._path())
        if document is None:
            message = f"KafkaConnector {self._key} does not exist; create it or mend the name"
            raise WaitingError("ConnectorNotFound", message)
        return interpret_kafka_connector(document)

    async def set_tasks(self, count: int) -> None:
        await self._kube.patch(await self._path("scale"), {"spec": {"replicas": count}})

    async def metadata(self) -> Document:
        return await self._kube.metadata(await self._path())

    async def _path(self, subresource: str = "") -> str:
        kind = await self._discovery.kind("kafka.strimzi.io/", "KafkaConnector", "scale")
        return kind.path(*self._key, subresource)


def interpret_kafka_connector(document: Document) -> tuple[ConnectorConfig, ConnectorStatus]:
    metadata, spec, status = document["metadata"], document.get("spec") or {}, document.get("status") or {}
    config = spec.get("config") or {}
    cluster = (metadata.get("labels") or {}).get(STRIMZI_CLUSTER_LABEL, "")
    reported = status.get("connectorStatus")
    seen = parse_status(reported) if reported else ConnectorStatus("UNASSIGNED", "", ())
    state = seen.state
    if asked := {"paused": "PAUSED", "stopped": "STOPPED"}.get(spec.get("state") or ("paused" * spec.get("pause", 0))):
        state = asked
    elif state == "RUNNING" and status.get("observedGeneration") != metadata.get("generation"):
        state = "RESTARTING"  # the operator has not yet carried out the last change
    tasks_max = spec.get("tasksMax") or 1  # The operator ignores a tasks.max in the config.
    return ConnectorConfig(tasks_max, _consuming(config, seen), cluster), replace(seen, state=state)
