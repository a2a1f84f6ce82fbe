import base64
from functools import cached_property
from uuid import uuid4

from tests.metrics_adapter.sources.cases import CANARY, Case, secret
from tests.metrics_adapter.sources.servers import Service, from_npm, listening

ACCOUNT = "weir"
KEY = f"{CANARY}00{base64.b64encode(bytes(range(24))).decode()}"


class Azurite(Service):
    """Queues and blobs, over TLS, since it takes a token only that way."""

    def start(self):
        node, modules = from_npm("azurite", "azurite@3.37.0")
        command = [node, modules / "azurite/dist/src/azurite.js", "--disableTelemetry", "--inMemoryPersistence"]
        command += ["--silent", "--skipApiVersionCheck", "--disableProductStyleUrl", "--oauth", "basic"]
        command += ["--cert", self.certificate.cert, "--key", self.certificate.key]
        for kind in ("blob", "queue", "table"):
            command += [f"--{kind}Host", "127.0.0.1", f"--{kind}Port", self.ports[kind]]
        self.spawn("main", command, listening(self.ports["table"]), {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"})

    def url(self, kind):
        return f"https://127.0.0.1:{self.ports[kind]}/{ACCOUNT}"

    @property
    def tls(self):
        return {"ca": {"value": self.authority.cert.read_text()}}

    def _client(self, service, kind):
        login = {"account_name": ACCOUNT, "account_key": KEY}
        options = {"connection_verify": str(self.authority.cert), "use_env_settings": False, "retry_total": 0}
        return service(self.url(kind), login, **options)

    @cached_property
    def queues(self):
        from azure.storage.queue import QueueServiceClient

        return self._client(QueueServiceClient, "queue")

    @cached_property
    def blobs(self):
        from azure.storage.blob import BlobServiceClient

        return self._client(BlobServiceClient, "blob")

    def new_queue(self, count):
        queue = self.queues.create_queue(uuid4().hex)
        for _ in range(count):
            queue.send_message(CANARY)
        return queue

    def new_container(self, names):
        container = self.blobs.create_container(uuid4().hex)
        for name in names:
            container.upload_blob(name, b"")
        return container.container_name


class _Azure(Case):
    source, service = "azureStorage", Azurite
    kind = ""

    @property
    def port(self):
        return self.server.ports[self.kind]

    def wrong_secrets(self, host, port):
        return {key: text.replace(f"{CANARY}00", f"{CANARY}11") for key, text in self.secrets_for(host, port).items()}


class QueueByConnectionString(_Azure):
    kind = "queue"

    def connection(self, host, port):
        return {"connectionString": secret("text"), "tls": self.server.tls}

    def secrets_for(self, host, port):
        return {"text": f"AccountName={ACCOUNT};AccountKey={KEY};QueueEndpoint=https://{host}:{port}/{ACCOUNT};\n"}

    def filled(self, count):
        return {"queue": {"name": self.server.new_queue(count).queue_name}}


class BlobsByKey(_Azure):
    kind = "blob"
    secrets = (("key", KEY),)

    def connection(self, host, port):
        urls = dict.fromkeys(("blobUrl", "queueUrl"), f"https://{host}:{port}/{ACCOUNT}")
        if port == self.port:
            urls["queueUrl"] = self.server.url("queue")  # for the trial query
        return {"accountName": ACCOUNT, "accountKey": secret("key"), "tls": self.server.tls, **urls}

    def filled(self, count):
        return {"blobs": {"container": self.server.new_container(map(str, range(count)))}}
