import pytest
from yarl import URL

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import follow, retry_after
from weir_core.resources.connection import ConnectionSpec

LOOPBACK = ["127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1"]
LINK_LOCAL = ["169.254.169.254", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "fe80::1%eth0", "fd00:ec2::254"]


@pytest.mark.parametrize("address", LOOPBACK + LINK_LOCAL)
def test_denied_by_default_and_under_a_blanket_allow(address):
    assert not AddressPolicy().permits(address)
    assert not AddressPolicy.parse(["0.0.0.0/0", "::/0"]).permits(address)


@pytest.mark.parametrize(
    ("allow", "deny", "address", "permitted"),
    [
        ([], [], "10.0.0.1", True),
        ([], [], "2001:db8::1", True),
        (["127.0.0.0/8"], [], "127.0.0.1", True),
        (["127.0.0.0/8"], [], "::1", False),
        (["127.0.0.1"], [], "127.0.0.2", False),
        ([], ["10.1.2.3/8"], "10.9.9.9", False),
        ([], ["10.0.0.0/8"], "::ffff:10.0.0.1", False),
        (["10.0.0.0/8"], ["10.0.0.0/8"], "10.0.0.1", False),
        (["10.0.0.0/8"], ["10.1.0.0/16"], "10.1.0.1", False),
        (["10.1.0.0/16"], ["0.0.0.0/0"], "10.1.0.1", True),
        (["10.1.0.0/16"], ["0.0.0.0/0"], "10.2.0.1", False),
    ],
)
def test_the_most_specific_range_decides(allow, deny, address, permitted):
    assert AddressPolicy.parse(allow, deny).permits(address) is permitted


SERVICES = {"10.96.0.1": ["shop"], "10.96.0.2": ["bank"], "34.118.224.2": ["bank"], "fd12::1": ["bank", "shop"]}


@pytest.mark.parametrize(
    ("address", "permitted"),
    [
        ("10.96.0.1", True),
        ("::ffff:10.96.0.1", True),
        ("fd12:0::1", True),
        ("93.184.216.34", True),
        ("10.200.0.1", True),
        ("10.96.0.2", False),
        ("34.118.224.2", False),
        ("192.168.0.1", False),
        ("100.64.0.1", False),
        ("fd12::2", False),
    ],
)
@pytest.mark.parametrize("system", ["http", "grpc", "kafkaConnect"])
def test_a_plain_connection_gets_its_own_services_public_addresses_and_what_is_allowed(system, address, permitted):
    spec = ConnectionSpec.parse({system: {"address": "a:1"} if system == "grpc" else {"url": "http://a"}})
    policy = AddressPolicy.parse(["10.200.0.0/16"])
    own, other = (Endpoint(spec, namespace=namespace, services=SERVICES) for namespace in ("shop", "bank"))

    assert own.under(policy).policy.permits(address) is permitted
    assert own.identity != other.identity, "or one namespace would read through the other's client"
    assert Endpoint(spec, shared=True, services=SERVICES).under(policy).policy.permits(address)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("Thu, 01 Jan 1970 00:02:00 GMT", 20), ("9" * 400, 300), ("", 0), ("-1", 0), ("soon", 0)],
)
def test_retry_after_is_seconds_or_a_date_and_has_a_bound(header, seconds):
    assert retry_after(header, 100) == seconds


START = URL("https://prom.example/api")


@pytest.mark.parametrize("location", ["/b", "b", "https://PROM.example:443/b", "https://user:word@prom.example/b"])
def test_a_private_request_moves_within_its_origin(location):
    target = follow(START, location, private=True)
    assert (target.host, target.path, target.user) == ("prom.example", "/b", None)


@pytest.mark.parametrize(
    ("location", "private"),
    [
        ("//other.example/", True),
        ("https://prom.example:444/", True),
        ("https://prom.example@other.example/", True),
        ("http://prom.example/", False),
        ("https://[bad/", False),
    ],
)
def test_redirects_that_are_not_followed(location, private):
    with pytest.raises(TransientError) as refusal:
        follow(START, location, private=private)
    assert "example" not in refusal.value.message
