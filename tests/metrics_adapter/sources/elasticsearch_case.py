import json
import shutil
import sys
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.jvm import HERE, LOGIN, call
from tests.metrics_adapter.sources.servers import Service, from_conda, listening
from weir_cli.sandbox.java import FLAGS

WAITING = json.dumps({"query": {"term": {"state": "waiting"}}})


class Opensearch(Service):
    """This build has no security plug-in, so a proxy asks for the login."""

    heavy = unprivileged = True

    def start(self):
        prefix = self.reachable(from_conda("opensearch", "opensearch==2.19.1", "openjdk=21")).parent
        home, config = prefix / "libexec/opensearch", self.directory / "config"
        shutil.copytree(home / "config", config)
        (home / "plugins").mkdir(exist_ok=True)
        (config / "jvm.options").write_text("\n".join((*FLAGS, "-Xmx384m", "-Djava.security.manager=allow")))
        settings = {
            "network.host": "127.0.0.1",
            "http.port": self.ports["direct"],
            "transport.port": self.ports["transport"],
            "discovery.type": "single-node",
            "path.data": str(self.directory / "data"),
            "path.logs": str(self.directory / "own-logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (config / "opensearch.yml").write_text(json.dumps(settings))
        env = {"OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"), "OPENSEARCH_PATH_CONF": str(config)}
        env["OPENSEARCH_TMPDIR"] = str(config)
        health = "/_cluster/health?wait_for_status=green&timeout=2s"
        self.spawn("opensearch", [home / "bin/opensearch"], lambda: bool(self.call("GET", health)), env)
        self._demoted = False  # the tests' own Python may be closed to `nobody`
        proxy = [sys.executable, "-I", HERE / "login_proxy.py", self.ports["main"], self.ports["direct"], PASSWORD]
        self.spawn("proxy", proxy, listening(self.ports["main"]))

    def call(self, method, path, body=None):
        return call(self.ports["direct"], method, path, body)

    def index(self, count, name=""):
        """A new index with so many waiting documents, and one that is done."""
        name = name or uuid4().hex
        self.call("PUT", f"/{name}", {"settings": {"number_of_replicas": 0, "translog.durability": "async"}})
        for state in ["done"] + ["waiting"] * count:
            self.call("POST", f"/{name}/_doc", {"state": state, "size": 2})
        self.call("POST", f"/{name}/_refresh")
        return name


class Search(Case):
    source, service = "elasticsearch", Opensearch

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "basicAuth": LOGIN}

    def filled(self, count):
        return {"indexes": [self.server.index(count)], "query": WAITING}


class TemplateWithApiKey(Case):
    source, service = "elasticsearch", Opensearch

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "apiKey": secret("password")}

    def filled(self, count):
        script = {"lang": "mustache", "source": {"query": {"term": {"state": "{{state}}"}}}}
        self.server.call("PUT", "/_scripts/by-state", {"script": script})
        return {"indexes": [self.server.index(count)], "template": "by-state", "parameters": '{"state": "waiting"}'}
