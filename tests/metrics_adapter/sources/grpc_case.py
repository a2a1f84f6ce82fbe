from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.servers import Service
from tests.support.plugin import Plugin


class GrpcPlugin(Service):
    def start(self):
        self.plugin = Plugin(self.directory, PASSWORD)
        self.port = self.plugin.listen()
        self.tls_port = self.plugin.listen(self.certificate)
        self.mutual_port = self.plugin.listen(self.certificate, self.authority.cert)
        self.plugin.start()

    def __exit__(self, *_):
        if hasattr(self, "plugin"):
            self.plugin.stop()
        super().__exit__()


class Polled(Case):
    source, service = "grpc", GrpcPlugin

    @property
    def port(self):
        return self.server.port

    def connection(self, host, port):
        return {"address": f"{host}:{port}", "metadata": [{"name": "password", **secret("password")}]}

    def filled(self, count):
        self.server.plugin.queue(name := uuid4().hex).set(count)
        return {"metadata": [{"name": "queue", "value": name}]}


class Pushed(Polled):
    def filled(self, count):
        return super().filled(count) | {"push": True}
