import pytest

from weir_core.errors import InvalidError
from weir_core.sources.kafka import KafkaQuery


def test_a_range_that_runs_backwards_is_refused_by_its_field():
    assert KafkaQuery.parse({"partitions": "0, 3-3, 8-11"}).partitions == "0, 3-3, 8-11"
    with pytest.raises(InvalidError, match=r"spec\.partitions: the range 11-8 runs backwards"):
        KafkaQuery.parse({"partitions": "0, 11-8"})
