import os
import subprocess
import time
from unittest.mock import patch
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.http_case import WEB
from tests.metrics_adapter.sources.servers import Service, from_pypi, listening

_PACKAGES = ("graphite-web==1.1.10", "whisper==1.1.10", "Django==3.0.14", "pyparsing==2.4.7")
_SETTINGS = """
SECRET_KEY = "test"
TIME_ZONE = "UTC"
STORAGE_DIR = LOG_DIR = CONF_DIR = {directory!r}
CARBONLINK_HOSTS = []
TAGDB = "graphite.tags.base.DummyTagDB"
INPUT_VALIDATION = True
"""
_WRITE = "import sys, whisper; whisper.create(sys.argv[1], [({step}, 720)]); whisper.update_many(sys.argv[1], {points})"


class GraphiteWeb(Service):
    def start(self):
        with patch.dict(os.environ, GRAPHITE_NO_PREFIX="1"):  # or it installs itself in /opt
            self._python = from_pypi("graphite", *_PACKAGES) / "python"
        (self.directory / "whisper").mkdir()
        (self.directory / "own_settings.py").write_text(_SETTINGS.format(directory=str(self.directory)))
        env = {"PYTHONPATH": str(self.directory), "GRAPHITE_SETTINGS_MODULE": "own_settings"}
        port = self.ports["main"]
        self.spawn("main", [self._python, "-P", WEB, port, PASSWORD, "graphite"], listening(port), env)

    def series(self, values, prefix="s", step=10):
        """The name of a new whisper file, with a step in seconds. `values` are by their age in seconds."""
        name, points = prefix + uuid4().hex, [(int(time.time()) - age, value) for age, value in values.items()]
        path = self.directory / "whisper" / f"{name}.wsp"
        subprocess.run([self._python, "-c", _WRITE.format(points=points, step=step), path], check=True, timeout=60)
        return name


class LatestPoint(Case):
    source, service = "graphite", GraphiteWeb
    empty_gives = "EmptyResult"
    keeps_connections = False

    def connection(self, host, port):
        login = {"username": {"value": "weir"}, "password": secret("password")}
        return {"url": f"http://{host}:{port}", "basicAuth": login}

    def filled(self, count):
        return {"query": self.server.series({60: 99, 30: count})}

    def empty(self):
        return {"query": self.server.series({})}
