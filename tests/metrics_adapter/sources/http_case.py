import json
import sys
from pathlib import Path
from uuid import uuid4

from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, Case, secret
from tests.metrics_adapter.sources.servers import Service, listening

WEB = Path(__file__).with_name("web.py")


class WebServer(Service):
    def start(self):
        (self.directory / "www").mkdir()
        tls = [self.certificate.cert, self.certificate.key, self.authority.cert]
        for name, more in (("main", []), ("tls", tls)):
            port = self.ports[name]
            self.spawn(name, [sys.executable, "-I", WEB, port, PASSWORD, "files", *more], listening(port))

    def publish(self, text):
        """The path of a new page."""
        name = uuid4().hex
        (self.directory / "www" / name).write_text(text)
        return f"/{name}"


class _Page(Case):
    source, service = "http", WebServer
    empty_gives = "EmptyResult"
    keeps_connections = False

    def empty(self):
        return self.filled(1) | {"valueLocation": "absent"}


class JsonWithKeyInQuery(_Page):
    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "queryParameters": [{"name": "api_key", **secret("password")}]}

    def filled(self, count):
        page = json.dumps({"queues": [{"name": CANARY, "length": 99}, {"name": "orders", "length": count}]})
        return {"path": self.server.publish(page) + "?a=b", "valueLocation": 'queues.#(name=="orders").length'}


class YamlWithToken(_Page):
    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "bearerToken": secret("password")}

    def filled(self, count):
        path = self.server.publish(f"queues:\r\n- length: {count}000m\r\n")
        return {"path": path, "format": "YAML", "valueLocation": "queues.0.length"}


class PrometheusTextWithKeyInHeader(_Page):
    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "headers": [{"name": "X-API-KEY", **secret("password")}]}

    def filled(self, count):
        path = self.server.publish(f'# TYPE jobs counter\njobs{{queue="a"}} 99\njobs{{queue="b",x="y"}} {count}\n')
        return {"path": path, "format": "Prometheus", "valueLocation": 'jobs{queue="b"}'}
