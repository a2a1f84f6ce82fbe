import json
import sys
from http.client import HTTPConnection
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case
from tests.metrics_adapter.sources.jvm import BASIC, JSON, LOGIN, call, java
from tests.metrics_adapter.sources.servers import Service, listening
from weir_cli.sandbox.tools import from_maven

_JARS = ("org.seleniumhq.selenium:selenium-grid:4.35.0",)
_SLOTS = ["2", json.dumps({"browserName": "relayed", "browserVersion": "131.0", "platformName": "linux"})]
_BROWSER = """
import http.server, json, sys, uuid

class Driver(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps({"value": {"ready": True, "sessionId": uuid.uuid4().hex, "capabilities": {}}}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_DELETE = do_GET

http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Driver).serve_forever()
"""


class SeleniumGrid(Service):
    """A grid in one process, so with no port for its event bus. Its two slots relay to a stand-in for a browser."""

    heavy = True

    def start(self):
        self._waiting = []
        browser, config = self.ports["browser"], self.directory / "grid.toml"
        self.spawn("browser", [sys.executable, "-I", "-c", _BROWSER, browser], listening(browser))
        config.write_text(f'[relay]\nurl = "http://127.0.0.1:{browser}"\nconfigs = {json.dumps(_SLOTS)}\n')
        settings = (
            f"standalone --host 127.0.0.1 --bind-host true --port {self.ports['main']} --username weir "
            f"--password {PASSWORD} --detect-drivers false --selenium-manager false --tracing false "
            "--reject-unsupported-caps false --session-request-timeout 3600 --session-timeout 3600 "
            "--session-retry-interval 200 --max-sessions 2 --override-max-sessions true"
        )
        main = "org.openqa.selenium.grid.Main"
        command = java(from_maven("Selenium", _JARS), main, *settings.split(), "--config", config)
        env = {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}
        self.spawn("main", command, lambda: self.call("GET", "/status")["value"]["ready"], env)

    def __exit__(self, *error):
        super().__exit__(*error)
        for connection in self._waiting:
            connection.close()

    def call(self, method, path, body=None):
        return call(self.ports["main"], method, path, body)

    def begin(self, **capabilities):
        """The id of a new session."""
        return self.call("POST", "/session", {"capabilities": {"alwaysMatch": capabilities}})["value"]["sessionId"]

    def enqueue(self, count, **capabilities):
        """Ask for sessions for which no slot is free."""
        tag = {"se:name": uuid4().hex}
        for _ in range(count):
            self._waiting.append(HTTPConnection("127.0.0.1", self.ports["main"]))
            body = json.dumps({"capabilities": {"alwaysMatch": capabilities | tag}})
            self._waiting[-1].request("POST", "/session", body, BASIC | JSON)
        question = {"query": "{ sessionsInfo { sessionQueueRequests } }"}
        self.processes.wait_until(
            "main", lambda: str(self.call("POST", "/graphql", question)).count(tag["se:name"]) == count
        )


class QueuedSessions(Case):
    source, service = "seleniumGrid", SeleniumGrid

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}/graphql", "basicAuth": LOGIN}

    def filled(self, count):
        browser = {"browserName": uuid4().hex}
        self.server.enqueue(count, **browser)
        return browser
