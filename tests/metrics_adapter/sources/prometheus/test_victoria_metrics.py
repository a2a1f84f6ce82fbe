"""Where VictoriaMetrics answers otherwise than Prometheus."""

import time
from urllib.request import urlopen

import pytest

from tests.metrics_adapter.sources.harness import endpoint, outcome, until
from tests.support.debian import from_debian
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Processes, Server
from weir_cli.sandbox.web import WebClient

pytestmark = pytest.mark.servers("prometheus")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("victoria-metrics")
    address, processes = f"127.0.0.1:{Ports(folder)['http']}", Processes(folder)
    command = [str(from_debian("victoria-metrics")), f"-httpListenAddr={address}", f"-storageDataPath={folder}/data"]
    processes.guard()
    try:
        processes.start(Server("victoria-metrics", command, lambda: WebClient(f"http://{address}").healthy("/health")))
        yield f"http://{address}"
    finally:
        processes.close()


async def test_the_last_half_minute_is_not_hidden(url, reader):
    now = int(time.time())
    lines = "".join(f"gauge {0 if ago > 0 else 500} {now - ago}000\n" for ago in range(120, -1, -20))
    urlopen(f"{url}/api/v1/import/prometheus", lines.encode(), timeout=10).close()  # noqa: ASYNC210
    probe = reader.watch(endpoint(url), "gauge")
    assert await until(lambda: isinstance(value := outcome(probe), float) and [value]) == [500]


async def test_nan_is_zero_only_where_the_signal_says_so(url, reader):
    assert await reader.outcome(endpoint(url), "0/0") == "EmptyResult"
    assert await reader.outcome(endpoint(url), "0/0", onNaN="Zero") == 0
