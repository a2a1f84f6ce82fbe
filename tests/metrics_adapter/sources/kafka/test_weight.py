"""What each process loads decides how much memory the adapter takes."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("driver", {"kafka", "botocore"}), ("worker", {"pydantic", "aiohttp", "fastapi", "botocore"})],
)
def test_a_process_loads_only_what_it_needs(module, unwanted):
    script = f"import sys, metrics_adapter.sources.kafka.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert unwanted.isdisjoint(loaded)
