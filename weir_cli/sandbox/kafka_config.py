"""What a sandbox Kafka cluster can be asked for, and the broker properties that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from weir_cli.sandbox.pki import LOOPBACK, Authority

_LOGIN = "org.apache.kafka.common.security"


@dataclass(frozen=True)
class Listener:
    """A listener beside the plain one, `PLAINTEXT`, that every broker has."""

    name: str
    tls: bool = False
    client_certificates: bool = False
    """Mutual TLS, which implies `tls`. The principal is `User:CN=NAME`."""
    sasl: Sequence[str] = ()
    """Any of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 and OAUTHBEARER (which takes unsigned tokens)."""
    proxied: bool = False
    """Advertise another port than the real one. The caller puts a proxy there."""
    properties: Mapping[str, object] = field(default_factory=dict)
    """Settings for this listener alone, without the `listener.name.NAME.` prefix."""

    @property
    def encrypted(self) -> bool:
        return self.tls or self.client_certificates

    @property
    def protocol(self) -> str:
        return ("SASL_" if self.sasl else "") + ("SSL" if self.encrypted else "PLAINTEXT")


@dataclass(frozen=True)
class KafkaOptions:
    brokers: int = 1
    listeners: Sequence[Listener] = ()
    users: Mapping[str, str] = field(default_factory=dict)
    """Names and passwords, for PLAIN and both SCRAM mechanisms."""
    authorizer: bool = False
    """Enforce ACLs. Clients that do not log in, as on `PLAINTEXT`, may do anything."""
    heap: str = "512m"
    properties: Mapping[str, object] = field(default_factory=dict)


def cluster_properties(options: KafkaOptions) -> dict[str, object]:
    """The settings that all brokers share, listeners apart."""
    replicas = min(options.brokers, 3)
    properties: dict[str, object] = {
        "process.roles": "broker,controller",
        "controller.listener.names": "CONTROLLER",
        "inter.broker.listener.name": "INTERNAL",
        "auto.create.topics.enable": False,
        "default.replication.factor": replicas,
        # With several brokers, each coordinates some of the groups.
        "offsets.topic.num.partitions": options.brokers,
        "offsets.topic.replication.factor": replicas,
        "transaction.state.log.num.partitions": 1,
        "transaction.state.log.replication.factor": replicas,
        "transaction.state.log.min.isr": 1,
        "share.coordinator.state.topic.num.partitions": 1,
        "share.coordinator.state.topic.replication.factor": replicas,
        "share.coordinator.state.topic.min.isr": 1,
        "group.initial.rebalance.delay.ms": 0,
        "group.consumer.heartbeat.interval.ms": 500,
        "group.consumer.min.heartbeat.interval.ms": 500,
        # A killed broker is fenced, and may register again, once its session ends.
        "broker.heartbeat.interval.ms": 500,
        "broker.session.timeout.ms": 6000,
        "log.cleaner.dedupe.buffer.size": 4 << 20,
        "log.index.size.max.bytes": 1 << 20,
        "num.network.threads": 2,
        "num.io.threads": 4,
    }
    if options.authorizer:
        properties["authorizer.class.name"] = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
        properties["super.users"] = "User:ANONYMOUS"
    return properties


def listener_properties(listener: Listener, users: Mapping[str, str], authority: Authority) -> dict[str, object]:
    properties: dict[str, object] = {}
    if listener.encrypted:
        pair = authority.issue(f"listener-{listener.name.lower()}", hosts=LOOPBACK)
        properties |= {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.key": pair.key.read_text(),
            "ssl.keystore.certificate.chain": pair.cert.read_text(),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": authority.cert,
            "ssl.client.auth": "required" if listener.client_certificates else "none",
        }
    if listener.sasl:
        properties["sasl.enabled.mechanisms"] = ",".join(listener.sasl)
    for mechanism in listener.sasl:
        properties[f"{mechanism.lower()}.sasl.jaas.config"] = _jaas(mechanism, users)
    prefix = f"listener.name.{listener.name.lower()}."
    return {prefix + key: value for key, value in {**properties, **listener.properties}.items()}


def _jaas(mechanism: str, users: Mapping[str, str]) -> str:
    if mechanism == "PLAIN":
        accounts = "".join(f' user_{name}="{password}"' for name, password in users.items())
        return f"{_LOGIN}.plain.PlainLoginModule required{accounts};"
    if mechanism == "OAUTHBEARER":
        return f'{_LOGIN}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'
    return f"{_LOGIN}.scram.ScramLoginModule required;"
