"""The sources of Azure and Google that have no emulator here."""

import json
import ssl
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

from tests.metrics_adapter.sources.azure_storage_case import ACCOUNT, KEY, Azurite
from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.cloud_apis import CloudApis, series
from tests.metrics_adapter.sources.servers import from_npm, listening
from tests.support.clouds import entra, key_file, serving

RESOURCE = "/subscriptions/1/resourceGroups/shop/providers/Microsoft.ServiceBus/namespaces/orders"


class CloudStandIns(Azurite):
    """Azurite is for the checkpoints of Event Hubs."""

    def __init__(self):
        super().__init__()
        self.apis, self._threads = CloudApis(), ExitStack()

    def start(self):
        node, modules = from_npm("rhea", "rhea@3.0.5")
        (self.directory / "hubs").mkdir()
        pair, port = (self.certificate.cert, self.certificate.key), self.ports["amqp"]
        command = [node, Path(__file__).with_name("event_hubs.js"), port, *pair, PASSWORD]
        self.spawn("amqp", command, listening(port), {"NODE_PATH": str(modules)})
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(*pair)
        self.api_url = self._threads.enter_context(serving(self.apis.routes(), self.ports["main"]))
        self._threads.enter_context(serving(self.apis.service_bus(), self.ports["bus"], tls))
        super().start()

    def __exit__(self, *_):
        self._threads.close()
        super().__exit__()

    def new_hub(self, *partitions):
        """Each partition is the first and the last sequence number of its events."""
        (self.directory / "hubs" / (name := f"Hub{uuid4().hex}")).write_text(json.dumps(partitions))
        return name


class _Cloud(Case):
    service, port_name = CloudStandIns, "main"

    @property
    def port(self):
        return self.server.ports[self.port_name]

    @property
    def entra(self):
        return entra(self.server.api_url, secret("password"))


class ServiceBusQueue(_Cloud):
    source, port_name = "azureServiceBus", "bus"

    def connection(self, host, port):
        return {"connectionString": secret("text"), "tls": self.server.tls}

    def secrets_for(self, host, port):
        return {"text": f"Endpoint=sb://{host}:{port}/;SharedAccessKeyName=manage;SharedAccessKey={PASSWORD}\n"}

    def filled(self, count):
        self.server.apis.queues[name := f"shop/{uuid4().hex}"] = count
        return {"queue": name}


class ServiceBusSubscription(_Cloud):
    source, port_name = "azureServiceBus", "bus"

    def connection(self, host, port):
        return {"host": f"{host}:{port}", "entra": self.entra, "tls": self.server.tls}

    def filled(self, count):
        self.server.apis.topics[name := uuid4().hex] = {"mail": count, "audit": 99}
        return {"topic": name, "subscription": "mail"}


class EventHub(_Cloud):
    source, port_name = "azureEventHubs", "amqp"
    keeps_connections = False

    def connection(self, host, port):
        store = {"accountName": ACCOUNT, "accountKey": secret("key"), "blobUrl": self.server.url("blob")}
        tls = {"tls": self.server.tls}
        return {"connectionString": secret("text"), "checkpointStore": store | tls, **tls}

    def secrets_for(self, host, port):
        return {
            "text": f"Endpoint=sb://{host}:{port}/;SharedAccessKeyName=listen;SharedAccessKey={PASSWORD}",
            "key": KEY,
        }

    def filled(self, count):
        """In a format whose names lack the address, which is the relay's at times."""
        hub, container = (
            self.server.new_hub((0, 100 + count), (-1, -1)),
            self.server.blobs.create_container(uuid4().hex),
        )
        container.upload_blob(f"dapr-{hub}-$Default-0", json.dumps({"checkpoint": {"sequenceNumber": 100}}))
        return {"eventHub": hub, "container": container.container_name, "checkpointFormat": "Dapr"}


class Monitor(_Cloud):
    source, empty_gives = "azureMonitor", "EmptyResult"

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "entra": self.entra}

    def filled(self, count):
        """A minute's total is too low until a minute after its end."""
        self.server.apis.metrics[name := uuid4().hex] = [lambda age: 1 if age < 60 else count if age < 240 else 99]
        return {"resourceId": RESOURCE, "metric": name, "aggregation": "Total"}

    def empty(self):
        self.server.apis.metrics["silent"] = [lambda _: None]
        return {"resourceId": RESOURCE, "metric": "silent"}


class LogAnalytics(_Cloud):
    source, empty_gives = "azureLogAnalytics", "EmptyResult"

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "workspaceId": {"value": "shop"}, "entra": self.entra}

    def answering(self, reply):
        self.server.apis.logs[query := f"Table{uuid4().hex} | count"] = reply
        return {"query": query}

    def filled(self, count):
        return self.answering(CloudApis.table([count]))

    def empty(self):
        return self.answering(CloudApis.table())


class Pipelines(_Cloud):
    source = "azurePipelines"

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}/shop", "personalAccessToken": secret("password")}

    def pool(self, jobs):
        self.server.apis.pools.append((name := f"Pool {uuid4().hex}", jobs))
        return {"poolName": name}

    def filled(self, count):
        return self.pool([{"requestId": 1, "result": "succeeded"}, *({"requestId": 2 + it} for it in range(count))])


class Pubsub(_Cloud):
    source, empty_gives = "gcpPubsub", "EmptyResult"

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "serviceAccountKey": secret("key")}

    def secrets_for(self, host, port):
        return {"key": key_file(self.server.api_url)}

    def wrong_secrets(self, host, port):
        return {"key": key_file(self.server.api_url, "other")}

    def filled(self, count):
        name = f"s{uuid4().hex}"
        self.server.apis.series["num_undelivered_messages", name] = lambda _: [{"timeSeries": [series(count, 99)]}]
        return {"subscription": name}

    def empty(self):
        return {"subscription": "misspelt"}
