"""What the JSON sources share, shown through Graphite's reader on a server that answers as it is told."""

import pytest

from metrics_adapter.sources.rest import number, segment
from tests.metrics_adapter.sources.cases import endpoint
from tests.metrics_adapter.sources.harness import Server, answer, outcome, until
from weir_core.errors import TransientError


@pytest.mark.parametrize("status", [403, 429, 503])
async def test_a_pause_holds_for_every_query_of_the_connection(reader, status):
    server = Server(answer(status, headers={"Retry-After": "1800"}))
    await server.start("127.0.0.1")
    try:
        where = endpoint("graphite", {"url": server.url})
        first = reader.watch(where, {"query": "a"})
        await until(lambda: outcome(first) == "RateLimited")

        assert await reader.outcome(where, {"query": "b"}) == "RateLimited"
        assert len(server.requests) == 1
    finally:
        await server.close()


def test_a_name_stays_one_step_of_a_path():
    assert segment("a/../b?c#d") == "a%2F..%2Fb%3Fc%23d"
    with pytest.raises(TransientError):
        segment("..")


@pytest.mark.parametrize("found", [True, None, [1.0], "many"])
def test_what_is_no_number_is_refused(found):
    with pytest.raises((TypeError, ValueError)):
        number(found)
