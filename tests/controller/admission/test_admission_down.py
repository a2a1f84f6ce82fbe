"""A webhook that is down or hangs blocks nothing."""

import pytest

from tests.support.admission import NOWHERE, SELECTED, autoscaler, pod, wait_until_checked, warning
from tests.support.cluster import stopped

pytestmark = pytest.mark.servers("alone")


def test_writes_pass_while_the_controller_hangs_or_is_down(sandbox, cluster, make_namespace):
    namespace = make_namespace(SELECTED)
    wait_until_checked(cluster, namespace)

    sandbox.freeze("controller")
    try:
        assert warning(cluster, namespace, autoscaler("hung", schedules=[NOWHERE])) == ""
    finally:
        sandbox.thaw("controller")
    with stopped(sandbox, "controller"):
        assert warning(cluster, namespace, autoscaler("down", schedules=[NOWHERE])) == ""
        assert "readinessGates" not in cluster.create(pod("asks"), namespace)["spec"]

    wait_until_checked(cluster, namespace)
