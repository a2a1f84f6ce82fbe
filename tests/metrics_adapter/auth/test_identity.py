import pytest

from metrics_adapter.auth.attributes import attributes_of
from metrics_adapter.auth.front_proxy import FrontProxy, User

CONFIG_MAP = {
    "requestheader-client-ca-file": "PEM",
    "requestheader-allowed-names": '["front-proxy"]',
    "requestheader-username-headers": '["X-Remote-User"]',
    "requestheader-uid-headers": '["X-Remote-Uid"]',
    "requestheader-group-headers": '["X-Remote-Group"]',
    "requestheader-extra-headers-prefix": '["X-Remote-Extra-"]',
}
ALICE = [(b"x-remote-user", b"alice")]


def certificate(*names):
    return {"subject": ((("organizationName", "front-proxy"),), *((("commonName", name),) for name in names))}


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("namespaces/shop/orders.lag", {"verb": "list", "namespace": "shop", "resource": "orders.lag"}),
        (
            "namespaces/shop/autoscalers.weir.dev/orders/lag",
            {
                "verb": "get",
                "namespace": "shop",
                "resource": "autoscalers.weir.dev",
                "name": "orders",
                "subresource": "lag",
            },
        ),
        (
            "namespaces/shop/pods/*/rps",
            {"verb": "get", "namespace": "shop", "resource": "pods", "name": "*", "subresource": "rps"},
        ),
        ("namespaces/shop/metrics/rps", {"verb": "get", "namespace": "shop", "resource": "metrics", "name": "rps"}),
        ("nodes/a/load", {"verb": "get", "resource": "nodes", "name": "a", "subresource": "load"}),
        ("readings", {"verb": "list", "resource": "readings"}),
    ],
)
def test_a_route_is_authorized_as_kube_apiserver_would(rest, expected):
    review = attributes_of(f"/apis/some.group/v1/{rest}").to_json()
    assert review == {"resourceAttributes": {"group": "some.group", "version": "v1"} | expected}


@pytest.mark.parametrize(
    "path", ["/", "/apis", "/apis/g", "/apis/g/v1", "/apis/g/v1/", "/metrics", "/openapi/v3/apis/g/v1"]
)
def test_discovery_and_the_rest_are_authorized_by_path(path):
    assert attributes_of(path).to_json() == {"nonResourceAttributes": {"verb": "get", "path": path}}


def test_the_front_proxy_passes_on_a_whole_identity():
    headers = [
        (b"x-remote-user", b""),
        *ALICE,
        (b"x-remote-user", b"bob"),
        (b"x-remote-uid", b"42"),
        *((b"x-remote-group", group) for group in (b"a,b", b"", b"c")),
        *((b"x-remote-extra-acme.com%2fproject", value) for value in (b"x", b"y")),
        (b"accept", b"*/*"),
    ]
    assert FrontProxy.parse(CONFIG_MAP).user(certificate("front-proxy"), headers).to_json() == {
        "user": "alice",
        "uid": "42",
        "groups": ["a,b", "c", "system:authenticated"],
        "extra": {"acme.com/project": ["x", "y"]},
    }


@pytest.mark.parametrize("peer", [None, {}, certificate(), certificate("other"), certificate("front-proxy", "other")])
def test_headers_count_for_nothing_without_an_allowed_certificate(peer):
    assert FrontProxy.parse(CONFIG_MAP).user(peer, ALICE) is None


def test_groups_count_for_nothing_without_a_user():
    assert FrontProxy.parse(CONFIG_MAP).user(certificate("front-proxy"), [(b"x-remote-group", b"admins")]) is None


@pytest.mark.parametrize("names", ["", "[]", "null"])
def test_with_no_allowed_names_any_certificate_from_the_ca_will_do(names):
    proxy = FrontProxy.parse(CONFIG_MAP | {"requestheader-allowed-names": names})
    assert (proxy.user(certificate("other"), ALICE), proxy.user(None, ALICE)) == (User("alice"), None)


@pytest.mark.parametrize("change", [{"requestheader-allowed-names": "[front"}, {"requestheader-group-headers": "[1]"}])
def test_a_config_map_that_cannot_be_read_trusts_nobody(change):
    assert FrontProxy.parse(CONFIG_MAP | change).user(certificate("front-proxy"), ALICE) is None


@pytest.mark.parametrize("user", [User("system:anonymous"), User("alice", groups=("system:unauthenticated",))])
def test_an_anonymous_user_does_not_become_authenticated(user):
    assert "system:authenticated" not in user.to_json()["groups"]
