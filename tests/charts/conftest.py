import pytest

from tests.support.cluster import Cluster
from tests.support.release import Release
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, downloads):
    """Without Weir, which the test installs."""
    with Sandbox(tmp_path_factory.mktemp("chart"), SandboxOptions(without=["weir", "kafka"])) as sandbox:
        yield Cluster(sandbox)


@pytest.fixture
def release(cluster):
    release = Release(cluster)
    yield release
    release.uninstall()
    cluster.delete("APIService", "v1beta1.external.metrics.k8s.io")
