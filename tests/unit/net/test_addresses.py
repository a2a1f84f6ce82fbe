import pytest
from yarl import URL

from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import follow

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
