"""The mark by which the controller tells a probe from any other step down."""

import pytest

from tests.metrics_adapter.sizing.rig import Rig
from tests.metrics_adapter.sizing.test_learning import known


@pytest.mark.parametrize(("rate", "marks"), [(520, {None, 6}), (150, {None})])
def test_only_a_step_below_what_the_throughput_allows_is_a_probe(rate, marks):
    rig, seen = Rig(rate, 6, learned=known(probe_interval=200 if rate == 520 else 5000)), set()
    while rig.replicas == 6 and rig.now < 700:
        sizing = rig.size()
        seen.add(sizing and sizing.details.get("probeFrom"))
        rig.run(1)
    assert rig.replicas < 6
    assert seen == marks
