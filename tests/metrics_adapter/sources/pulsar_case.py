import base64
import hmac
import json
from uuid import uuid4

from tests.metrics_adapter.sources.cases import CANARY, Case, secret
from tests.metrics_adapter.sources.jvm import HERE, call, java
from tests.metrics_adapter.sources.servers import Service
from weir_cli.sandbox.java import write_properties
from weir_cli.sandbox.tools import from_maven

_JARS = ("org.apache.pulsar:pulsar-broker:4.2.4", "org.apache.pulsar:pulsar:4.2.4::pom")
_KEY = b"k" * 32
_OPENED = ("java.io", "java.lang", "java.nio", "java.util.zip", "jdk.internal.misc", "sun.net", "sun.nio.ch")
TOPICS = "/admin/v2/persistent/public/default"


def token(role, key=_KEY):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    signed = ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, {"sub": role}))
    return f"{signed}.{encoded(hmac.digest(key, signed.encode(), 'sha256'))}"


class Pulsar(Service):
    """Two brokers, `main` and `other`. The role `weir` may only consume."""

    heavy = True

    def start(self):
        files = [write_properties(self.directory / name, self._settings(name)) for name in ("main", "other")]
        options = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED]
        options += ["-Dzookeeper.forceSync=no", f"-Dproducer={self.ports['producer']}"]
        command = java(from_maven("Pulsar", _JARS), *options, HERE / "PulsarCluster.java", *files, heap="768m")
        self.spawn("cluster", command, self.processes.will_log("cluster", "The cluster is ready"))
        self.call("POST", "/admin/v2/namespaces/public/default/permissions/weir", ["consume"])

    def _settings(self, name):
        return {
            "clusterName": "main",
            "bindAddress": "127.0.0.1",
            "advertisedAddress": "127.0.0.1",
            "webServicePort": self.ports[name],
            "brokerServicePort": self.ports[f"{name}-clients"],
            **{f"managedLedgerDefault{size}": 1 for size in ("EnsembleSize", "WriteQuorum", "AckQuorum")},
            "loadBalancerOverrideBrokerNicSpeedGbps": 1,
            "loadBalancerSheddingEnabled": False,
            "brokerDeleteInactiveTopicsEnabled": False,
            "authenticationEnabled": True,
            "authorizationEnabled": True,
            "authenticationProviders": "org.apache.pulsar.broker.authentication.AuthenticationProviderToken",
            "tokenSecretKey": f"data:;base64,{base64.b64encode(_KEY).decode()}",
            "superUserRoles": "admin",
            "brokerClientAuthenticationPlugin": "org.apache.pulsar.client.impl.auth.AuthenticationToken",
            "brokerClientAuthenticationParameters": f"token:{token('admin')}",
        }

    def call(self, method, path, body=None):
        return call(self.ports["main"], method, path, body, {"Authorization": f"Bearer {token('admin')}"})

    def topic(self, count, partitions=0):
        name = uuid4().hex
        self.call("PUT", f"{TOPICS}/{name}{'/partitions' * bool(partitions)}", partitions or None)
        self.call("PUT", f"{TOPICS}/{name}/subscription/workers")
        call(self.ports["producer"], "POST", f"/{name}/{count}")
        return {"topic": f"persistent://public/default/{name}", "subscription": "workers"}


class Subscription(Case):
    source, service = "pulsar", Pulsar
    secrets = (("token", token("weir")),)

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "bearerToken": secret("token")}

    def wrong_secrets(self, host, port):
        return {"token": token("weir", CANARY.encode())}

    def filled(self, count):
        return self.server.topic(count)


class PartitionedSubscription(Subscription):
    def filled(self, count):
        return self.server.topic(count, partitions=3)
