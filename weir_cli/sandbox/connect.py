"""Workers of one distributed Kafka Connect cluster, and a client for their REST API."""

import time
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from weir_cli.sandbox import tools
from weir_cli.sandbox.errors import SandboxError
from weir_cli.sandbox.java import java_command, write_properties
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Server
from weir_cli.sandbox.web import WebClient

SINK_CLASS = "dev.weir.sandbox.PacedSink"
SOURCE_CLASS = "dev.weir.sandbox.QuietSource"
SINK_RATE = "records.per.second"

_BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter"


def worker_url(kafka: KafkaCluster, name: str) -> str:
    return f"http://127.0.0.1:{Ports(kafka.processes.directory)[name]}"


def worker(kafka: KafkaCluster, name: str, overrides: Sequence[str] = ()) -> Server:
    """`overrides` are worker properties, each written `key=value`."""
    url = worker_url(kafka, name)
    properties: dict[str, object] = {
        "bootstrap.servers": kafka.bootstrap(),
        "group.id": "sandbox-connect",
        "listeners": url,
        "rest.advertised.host.name": "127.0.0.1",
        "key.converter": _BYTES,
        "value.converter": _BYTES,
        "header.converter": _BYTES,
        "plugin.discovery": "service_load",
        "offset.flush.interval.ms": 1000,
        "offset.storage.partitions": 1,
        "status.storage.partitions": 1,
        "scheduled.rebalance.max.delay.ms": 0,
        # A member hears of a rebalance at its next heartbeat.
        "heartbeat.interval.ms": 500,
        "consumer.heartbeat.interval.ms": 500,
        "consumer.session.timeout.ms": 10000,
        "consumer.metadata.max.age.ms": 5000,
    }
    for store in ("config", "offset", "status"):
        properties |= {f"{store}.storage.topic": f"_connect-{store}", f"{store}.storage.replication.factor": -1}
    properties |= {key: value for key, _, value in (override.partition("=") for override in overrides)}
    settings = write_properties(kafka.processes.directory / f"{name}.properties", properties)
    main_class = "org.apache.kafka.connect.cli.ConnectDistributed"
    command = java_command(main_class, settings, classpath=[tools.sink_plugin()])
    return Server(name, command, lambda: WebClient(url).healthy("/health"))


def connector_path(name: str, part: str = "") -> str:
    return f"/connectors/{quote(name, safe='')}/{part}".rstrip("/")


class ConnectClient:
    def __init__(self, url: str) -> None:
        self.web = WebClient(url)

    def put(self, name: str, config: Mapping[str, str]) -> None:
        """Create or replace a connector, trying again while the workers rebalance."""
        self._call("PUT", connector_path(name, "config"), config)

    def create_sink(
        self,
        name: str,
        topics: str,
        tasks: int = 1,
        rate: float | None = None,
        config: Mapping[str, str] | None = None,
    ) -> None:
        """The sandbox's sink. `rate` is records a second for each task: 0 takes none, None sets no limit."""
        paced = {} if rate is None else {SINK_RATE: str(rate)}
        self.put(
            name, {"connector.class": SINK_CLASS, "topics": topics, "tasks.max": str(tasks), **paced, **(config or {})}
        )

    def config(self, name: str) -> dict[str, str] | None:
        """None if there is no such connector."""
        config: dict[str, str] | None = self._call("GET", connector_path(name, "config"))
        return config

    def running_tasks(self, name: str) -> int:
        status = self._call("GET", connector_path(name, "status")) or {"tasks": []}
        return sum(task["state"] == "RUNNING" for task in status["tasks"])

    def delete(self, name: str) -> None:
        self._call("DELETE", connector_path(name))

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        for pause in (0.2, 0.5, 1, 2, 4, 8, 0):
            response = self.web.request(method, path, body)
            if response.status not in (409, 500):
                break
            time.sleep(pause)
        if not response.ok and response.status != 404:
            raise SandboxError(f"Connect answered {method} {path} with {response.status}: {response.text}")
        return response.json() if response.ok and response.text else None
