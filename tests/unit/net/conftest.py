from tests.sources.harness import pytest_asyncio_loop_factories  # noqa: F401
