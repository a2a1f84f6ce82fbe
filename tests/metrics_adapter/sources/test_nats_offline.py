import pytest

from metrics_adapter.sources.nats.access import read_access
from metrics_adapter.sources.nats.consumers import interpret
from tests.metrics_adapter.sources.cases import endpoint, secret
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.errors import InvalidError, WaitingError
from weir_core.sources.nats import NatsQuery

QUERY = {"stream": "s", "consumer": "c"}


def test_the_import():
    metadata = {"natsServerMonitoringEndpoint": "nats.shop:8222", "account": "a", "accountID": "ID", "useHttps": "true"}
    found = import_trigger("nats-jetstream", metadata | QUERY)
    assert (found.code, found.system) == (0, {"monitoring": {"url": "https://nats.shop:8222", "account": "ID"}})
    assert (found.query, found.signal["target"]) == (QUERY, {"averageValue": 10})


@pytest.mark.parametrize("name", ["a.b", "*", ">", "a b", "a\r\nPUB x 0", "a\n", ""])
def test_a_name_cannot_change_the_subject(name):
    with pytest.raises(InvalidError):
        NatsQuery.parse(QUERY | {"consumer": name})


def access(servers):
    where = endpoint("nats", {"serversFrom": {"value": servers}})
    return read_access(where, where.spec.nats)


def test_servers_as_people_write_them():
    found = access("tls://a:1,\r\n nats://b, [::1]:2\n")
    assert (found.servers, found.tls is not None) == ((("a", 1), ("b", 4222), ("::1", 2)), True)


@pytest.mark.parametrize("servers", ["", "nats://me:secret@a:1", "ws://a:1"])
def test_other_servers_are_refused(servers):
    with pytest.raises(WaitingError, match="serversFrom"):
        access(servers)


@pytest.mark.parametrize("body", [b"", b"{}", b"[]", b'{"num_pending": 1}', b'{"error": 1}'])
def test_a_strange_answer_is_never_zero(body):
    assert interpret(body, 0).reason == "BadResponse"


@pytest.mark.parametrize("field", ["credentials", "nkey"])
def test_a_login_cannot_name_a_file(field):
    where = endpoint("nats", {"servers": ["a:1"], field: secret("login")}, {"login": "user.creds"})
    with pytest.raises(WaitingError, match=f"{field} must hold"):
        read_access(where, where.spec.nats)
