import logging
from contextlib import ExitStack

import pytest

from tests.metrics_adapter.sources.cases import CANARY, Reader
from tests.metrics_adapter.sources.harness import LOOPBACK, pytest_asyncio_loop_factories  # noqa: F401

_OWN = ("metrics_adapter", "weir_core")


@pytest.fixture(scope="session")
def running():
    """`running(ServiceClass)` is that server, started on first use."""
    started = {}
    with ExitStack() as stack:

        def get(service):
            if service not in started:
                started[service] = stack.enter_context(service())
            return started[service]

        yield get


def of_an_earlier_test(record):
    """gRPC has one poller for the process, so the end of a cancelled call can come after its test's loop has closed."""
    cause = str(record.exc_info[1]) if record.exc_info else ""
    return "PollerCompletionQueue" in record.getMessage() and cause == "Event loop is closed"


@pytest.fixture
async def make_reader(caplog):
    """Makes Readers, given a policy. The test fails if its log, at the adapter's most talkative, holds a secret."""
    for name in _OWN:
        caplog.set_level(logging.DEBUG, name)
    readers = []

    def make(policy=LOOPBACK):
        readers.append(Reader(policy))
        return readers[-1]

    yield make
    for reader in readers:
        await reader.probes.close()
    records = caplog.get_records("call") + caplog.records
    assert CANARY not in "".join(map(logging.Formatter().format, records))
    assert not [record for record in records if record.levelno >= logging.ERROR and not of_an_earlier_test(record)]


@pytest.fixture
def reader(make_reader):
    return make_reader()
