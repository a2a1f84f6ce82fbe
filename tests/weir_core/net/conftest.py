from tests.metrics_adapter.sources.harness import pytest_asyncio_loop_factories  # noqa: F401
