"""The guarantees of the sandbox's parts that a normal start does not show."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import WebClient
from weir_cli.sandbox.cache import cached
from weir_cli.sandbox.pki import LOOPBACK, Authority
from weir_cli.sandbox.processes import Processes, Server
from weir_cli.sandbox.prometheus import Prometheus

pytestmark = pytest.mark.servers("install")


def test_a_process_that_reuses_a_recorded_id_is_spared(tmp_path):
    bystanders, sandbox = Processes(tmp_path / "other"), Processes(tmp_path / "sandbox")
    bystanders.start(Server("bystander", [sys.executable, "-c", "import signal; signal.pause()"]))
    try:
        record = tmp_path / "sandbox/run/etcd.json"
        record.parent.mkdir(parents=True)
        record.write_text(json.dumps({"pid": bystanders.pids()["bystander"], "birth": "earlier"}))

        assert sandbox.close() == []
        assert bystanders.running("bystander")
    finally:
        bystanders.close()


def test_an_interrupted_download_is_started_afresh(tmp_path, monkeypatch):
    monkeypatch.setenv("WEIR_CACHE_DIR", str(tmp_path))

    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("tool", "1", interrupted)
    folder = cached("tool", "1", lambda folder: (folder / "whole").touch())

    assert [path.name for path in folder.glob("[a-z]*")] == ["whole"]
    assert cached("tool", "1", interrupted) == folder


def test_two_runs_at_once_download_once(tmp_path, monkeypatch):
    monkeypatch.setenv("WEIR_CACHE_DIR", str(tmp_path))
    second_is_waiting, builds = threading.Event(), []
    monkeypatch.setattr("weir_cli.sandbox.cache.progress", lambda _: second_is_waiting.set())

    def build(folder):
        builds.append(folder)
        assert second_is_waiting.wait(30)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: cached("tool", "1", build), range(2))

    assert builds == [first] == [second]


def test_prometheus_runs_alone_with_tls_and_restarts_on_its_port(tmp_path, downloads):
    authority = Authority(tmp_path / "pki")
    pair = authority.issue("prometheus", hosts=LOOPBACK)

    with Prometheus(tmp_path, {"tls_server_config": {"cert_file": pair.cert, "key_file": pair.key}}) as prometheus:
        web = WebClient(prometheus.url, authority.cert)
        assert web.healthy("/-/ready")
        prometheus.stop()
        with pytest.raises(ConnectionRefusedError):
            web.healthy("/-/ready")
        prometheus.start()
        assert web.healthy("/-/ready")
