"""An Apache Kafka cluster in KRaft mode, where every node is both broker and controller."""

import functools
import socket
import struct
import subprocess
from pathlib import Path
from typing import Self

from weir_cli.sandbox import tools
from weir_cli.sandbox.errors import SandboxError
from weir_cli.sandbox.java import java_command, write_properties
from weir_cli.sandbox.kafka_config import KafkaOptions, Listener, cluster_properties, listener_properties
from weir_cli.sandbox.pki import Authority
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Processes, Server

CONSUMER_GROUP_COMMAND = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"

_CLUSTER_ID = "d2Vpci1zYW5kYm94LWlkIQ"
_FIND_COORDINATOR, _API_VERSIONS = 10, 18


class KafkaCluster:
    """Brokers are numbered from 1. As a context manager it runs alone, and dies with this process."""

    def __init__(self, directory: Path, options: KafkaOptions | None = None, processes: Processes | None = None):
        self.options = options or KafkaOptions()
        self.processes = processes or Processes(directory)
        self.brokers = list(range(1, self.options.brokers + 1))
        self._home = self.processes.directory / "kafka"
        self._ports = Ports(self.processes.directory)
        listeners = [Listener("CONTROLLER"), Listener("INTERNAL"), Listener("PLAINTEXT"), *self.options.listeners]
        self._listeners = {listener.name: listener for listener in listeners}

    def __enter__(self) -> Self:
        self.processes.guard()
        try:
            self.start()
        except BaseException:
            self.processes.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.processes.close()

    @functools.cached_property
    def authority(self) -> Authority:
        """Signs the TLS listeners' certificates, and the client certificates that they accept."""
        return Authority(self._home / "pki")

    def name(self, broker: int) -> str:
        """The broker's name among the processes."""
        return "kafka" if broker == 1 else f"kafka-{broker}"

    def port(self, broker: int = 1, listener: str = "PLAINTEXT") -> int:
        return self._ports[f"{self.name(broker)}.{self._listeners[listener].name}"]

    def advertised_port(self, broker: int = 1, listener: str = "PLAINTEXT") -> int:
        if self._listeners[listener].proxied:
            return self._ports[f"{self.name(broker)}.{listener}.proxy"]
        return self.port(broker, listener)

    def bootstrap(self, listener: str = "PLAINTEXT") -> str:
        """Every broker's advertised address, joined by commas."""
        return ",".join(f"127.0.0.1:{self.advertised_port(broker, listener)}" for broker in self.brokers)

    def start(self, *brokers: int) -> None:
        """Start the given brokers, or all that are not running, on whatever data they have."""
        tools.java_home(), tools.kafka_jars()
        first_start = not self._data(1).exists()
        chosen = brokers or [broker for broker in self.brokers if not self.processes.running(self.name(broker))]
        for broker in chosen:
            self._configure(broker)
        self.processes.in_parallel(*(functools.partial(self._start, broker) for broker in chosen))
        if first_start:
            # The first look-up of a coordinator creates the offsets topic, and fails while it does.
            self.processes.wait_until(self.name(1), lambda: self._answers(1, _FIND_COORDINATOR, b"\0\1g"))

    def stop(self, *brokers: int) -> None:
        """Shut down the given brokers cleanly, or all of them."""
        for broker in brokers or self.brokers:
            # Without a quorum to hand its partitions to, a broker would wait for minutes.
            running = sum(self.processes.running(self.name(other)) for other in self.brokers)
            self.processes.stop(self.name(broker), grace=30 if running > len(self.brokers) / 2 else 1)

    def kill(self, *brokers: int) -> None:
        for broker in brokers or self.brokers:
            self.processes.kill(self.name(broker))

    def freeze(self, *brokers: int) -> None:
        for broker in brokers or self.brokers:
            self.processes.freeze(self.name(broker))

    def thaw(self, *brokers: int) -> None:
        for broker in brokers or self.brokers:
            self.processes.thaw(self.name(broker))

    def tool(self, main_class: str, *arguments: str, timeout: float = 90) -> str:
        """Run one of Kafka's own tools against the plain listener, and return what it prints."""
        command = java_command(main_class, "--bootstrap-server", self.bootstrap(), *arguments, log_level="ERROR")
        result = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
        if result.returncode != 0:
            raise SandboxError(f"{main_class} failed with status {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def _data(self, broker: int) -> Path:
        return self._home / f"data-{broker}"

    def _settings(self, broker: int) -> Path:
        return self._home / f"broker-{broker}.properties"

    def _configure(self, broker: int) -> None:
        names = list(self._listeners)
        properties = cluster_properties(self.options) | {
            "node.id": broker,
            "log.dirs": self._data(broker),
            "controller.quorum.voters": ",".join(f"{n}@127.0.0.1:{self.port(n, 'CONTROLLER')}" for n in self.brokers),
            "listeners": ",".join(f"{name}://127.0.0.1:{self.port(broker, name)}" for name in names),
            "advertised.listeners": ",".join(f"{n}://127.0.0.1:{self.advertised_port(broker, n)}" for n in names),
            "listener.security.protocol.map": ",".join(f"{n}:{self._listeners[n].protocol}" for n in names),
        }
        for listener in self.options.listeners:
            properties |= listener_properties(listener, self.options.users, self.authority)
        write_properties(self._settings(broker), {**properties, **self.options.properties})

    def _start(self, broker: int) -> None:
        name, settings = self.name(broker), self._settings(broker)
        if not self._data(broker).exists():
            users = [
                f'--add-scram={mechanism}=[name={user},password="{password}"]'
                for user, password in self.options.users.items()
                for mechanism in ("SCRAM-SHA-256", "SCRAM-SHA-512")
            ]
            arguments = ["format", "--cluster-id", _CLUSTER_ID, "--config", str(settings), *users]
            self.processes.run(Server(name, java_command("kafka.tools.StorageTool", *arguments, log_level="WARN")))
        command = java_command("kafka.Kafka", settings, heap=self.options.heap)
        self.processes.start(Server(name, command, lambda: self._answers(broker, _API_VERSIONS)))
        for listener in self._listeners:
            self.processes.wait_until(name, functools.partial(self._listens, broker, listener))

    def _listens(self, broker: int, listener: str) -> bool:
        with socket.create_connection(("127.0.0.1", self.port(broker, listener)), timeout=2):
            return True

    def _answers(self, broker: int, api_key: int, body: bytes = b"") -> bool:
        """Whether version 0 of a request gets a response that starts with error code 0."""
        request = struct.pack(">hhih", api_key, 0, 1, 0) + body
        with socket.create_connection(("127.0.0.1", self.port(broker, "INTERNAL")), timeout=2) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            with connection.makefile("rb") as response:
                return response.read(10)[8:] == b"\0\0"
