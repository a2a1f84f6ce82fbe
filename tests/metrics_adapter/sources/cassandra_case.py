import json
import socket
from uuid import uuid4

from metrics_adapter.sources.cassandra import frames
from tests.metrics_adapter.sources.cases import PASSWORD, Case
from tests.metrics_adapter.sources.jvm import LOGIN, java
from tests.metrics_adapter.sources.servers import Service
from weir_cli.sandbox.tools import from_maven

_JARS = ("org.apache.cassandra:cassandra-all:5.0.9",)
_OPENED = (
    *("java.io", "java.lang", "java.lang.reflect", "java.nio", "java.util", "java.util.concurrent"),
    *("java.util.concurrent.atomic", "jdk.internal.misc", "jdk.internal.ref", "sun.nio.ch"),
)
_PROPERTIES = {
    "storagedir": "data",
    "superuser_setup_delay_ms": 0,
    "skip_wait_for_gossip_to_settle": 0,
    "ring_delay_ms": 0,
    "auth_bcrypt_gensalt_log2_rounds": 4,
    "unsafesystem": "true",
}
_LOG = """<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender">
<encoder><pattern>%level %msg%n</pattern></encoder></appender>
<root level="INFO"><appender-ref ref="out"/></root></configuration>"""


class Cassandra(Service):
    """One node, which has no JMX port since it is given none. Its one port for clients takes TLS too."""

    heavy = True

    def start(self):
        jars, config, keys = from_maven("Cassandra", _JARS), self.directory / "cassandra.yaml", self.directory / "keys"
        keys.write_text(self.certificate.key.read_text() + self.certificate.cert.read_text())
        seeds = [{"seeds": f"127.0.0.1:{self.ports['gossip']}"}]
        pem = {"class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory"}
        settings = {
            "listen_address": "127.0.0.1",
            "rpc_address": "127.0.0.1",
            "storage_port": self.ports["gossip"],
            "native_transport_port": self.ports["main"],
            "seed_provider": [{"class_name": "org.apache.cassandra.locator.SimpleSeedProvider", "parameters": seeds}],
            "partitioner": "Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "num_tokens": 1,
            "commitlog_sync": "periodic",
            "commitlog_sync_period": "10s",
            "authenticator": "PasswordAuthenticator",
            "authorizer": "CassandraAuthorizer",
            **dict.fromkeys(("read_request_timeout", "write_request_timeout", "range_request_timeout"), "60s"),
            "client_encryption_options": {
                "enabled": True,
                "optional": True,
                "keystore": str(keys),
                "ssl_context_factory": pem,
                "truststore": str(self.authority.cert),
            },
        }
        config.write_text(json.dumps(settings))
        (self.directory / "log.xml").write_text(_LOG)
        options = [
            f"-javaagent:{next(jars.glob('jamm-*.jar'))}",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED),
            *(f"-Dcassandra.{name}={value}" for name, value in (_PROPERTIES | {"config": config.as_uri()}).items()),
            *("-Dcassandra-foreground=yes", "-Dlogback.configurationFile=log.xml"),
        ]
        command = java(jars, *options, "org.apache.cassandra.service.CassandraDaemon", heap="512m")
        self.spawn("main", command, lambda: self.execute("SELECT key FROM system.local"))
        self.execute(
            "CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
            "CREATE TABLE shop.jobs (queue text, id int, PRIMARY KEY (queue, id))",
            f"CREATE ROLE weir WITH PASSWORD = '{PASSWORD}' AND LOGIN = true",
            "GRANT SELECT ON shop.jobs TO weir",
        )

    def execute(self, *statements):
        """As the superuser. Raises OSError."""
        requests = [frames.startup(), frames.credentials("cassandra", "cassandra")]
        with socket.create_connection(("127.0.0.1", self.ports["main"]), 90) as line, line.makefile("rb") as replies:
            for request in (*requests, *(frames.query(text, "ONE") for text in statements)):
                line.sendall(request)
                *_, opcode, size = frames.HEADER.unpack(replies.read(frames.HEADER.size))
                body = replies.read(size)
                if opcode == frames.ERROR:
                    raise OSError(body)
        return True


class CqlCount(Case):
    source, service = "cassandra", Cassandra

    def connection(self, host, port):
        return {"addresses": [f"{host}:{port}"], "keyspace": "shop", "login": LOGIN}

    def filled(self, count):
        name = uuid4().hex
        self.server.execute(*(f"INSERT INTO shop.jobs (queue, id) VALUES ('{name}', {n})" for n in range(count)))
        return {"query": f"SELECT count(*) FROM jobs WHERE queue = '{name}';"}


class CqlCountWithTls(CqlCount):
    def connection(self, host, port):
        return super().connection(host, port) | {"tls": {"ca": {"value": self.server.authority.cert.read_text()}}}
