import base64
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.fleets.remote import Remote
from tests.controller.fleets.world import LAG, manifest, window
from tests.support.team import closed_address
from weir_core.checks import faults_of
from weir_core.errors import TransientError, WaitingError
from weir_core.kube.kinds import Key
from weir_core.kube.kubeconfigs import read_kubeconfig
from weir_core.net.addresses import AddressPolicy

SECRET = "s3cr3t"
PEM = base64.b64encode(SECRET.encode()).decode()


def kubeconfig(cluster=None, user=None, **top):
    config = {
        "clusters": [{"name": "c", "cluster": {"server": "https://west.example:6443/"} | (cluster or {})}],
        "users": [{"name": "u", "user": {"token": SECRET} | (user or {})}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "x",
    }
    return json.dumps(config | top).encode()


def test_a_kubeconfig_is_read_as_people_save_it():
    config = json.loads(kubeconfig({"insecure-skip-tls-verify": False}, {"token": f"{SECRET}\n", "exec": None}))
    text = "---\n" + yaml.safe_dump(config | {"current-context": ""}) + "---\n"

    for encoding in ("utf-8-sig", "utf-16"):
        access = read_kubeconfig(text.replace("\n", "\r\n").encode(encoding))
        assert (access.server, access.token, access.ca) == ("https://west.example:6443", SECRET, None)
    assert SECRET not in repr(access)


@pytest.mark.parametrize(
    ("data", "field"),
    [
        *(
            (kubeconfig(user={field: SECRET}), f"users[0].user.{field} ")
            for field in ("exec", "auth-provider", "client-certificate", "client-key", "tokenFile", "as", "password")
        ),
        *(
            (kubeconfig({field: SECRET}), f"clusters[0].cluster.{field} ")
            for field in ("certificate-authority", "proxy-url", "insecure-skip-tls-verify", "tls-server-name")
        ),
        (kubeconfig(users=[{"name": "u", "user": {"token": "t"}}, {"user": {"exec": {}}}]), "users[1].user.exec"),
        (kubeconfig({"server": f"http://{SECRET}"}), "cluster.server"),
        (kubeconfig({"server": f"https://me:{SECRET}@west.example"}), "cluster.server"),
        (kubeconfig({"certificate-authority-data": f"{SECRET}!"}), "certificate-authority-data"),
        (kubeconfig({"certificate-authority-data": PEM}), "certificate-authority-data"),
        (kubeconfig(user={"token": f"{SECRET}\nHost: x"}), "user.token"),
        (kubeconfig(user={"client-key-data": PEM}), "no whole login"),
        (kubeconfig(**{"current-context": SECRET}), "current-context"),
        (f"{SECRET}: 1\n{SECRET}: [".encode(), "not valid YAML"),
        (b"", "one mapping"),
        (b" " * 300_000, "over 256 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_kubeconfig_is_refused_by_its_field_and_never_quoted(data, field):
    with pytest.raises(WaitingError) as refusal:
        Remote(data, Key("shop", "orders"), AddressPolicy(), lambda: None)
    assert field in refusal.value.message
    assert SECRET not in refusal.value.message


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.sampled_from(["clusters", "users", "contexts", "current-context", "server", "token", "client-key-data"]),
    st.sampled_from([None, 7, True, "", "é", [], [7], [{}], [{"user": 7, "cluster": [], "context": "x"}], {"a": 1}]),
)
def test_a_field_of_any_shape_is_read_or_refused(field, value):
    try:
        server = read_kubeconfig(kubeconfig({field: value}, {field: value}, **{field: value})).server
    except WaitingError:
        return
    assert server == "https://west.example:6443"


async def test_a_members_address_must_pass_the_policy_and_a_write_the_fence():
    def fence():
        raise TransientError("NotLeader", "the Lease is lost")

    config = kubeconfig({"server": f"https://{closed_address()}"})
    denied = Remote(config, Key("shop", "orders"), AddressPolicy(), fence)
    allowed = Remote(config, Key("shop", "orders"), AddressPolicy.parse(["127.0.0.1"]), fence)
    for call, reason in (
        (denied.read(), "AddressDenied"),
        (allowed.read(), "Unreachable"),
        (allowed.delete("u"), "NotLeader"),
    ):
        with pytest.raises(TransientError) as failure:
            await call
        assert (failure.value.reason, "127." in failure.value.message) == (reason, False)
    await denied.close()
    await allowed.close()


SHARED, LOCAL = LAG | {"scope": "Shared"}, LAG | {"name": "own", "scope": "Local"}


@pytest.mark.parametrize(
    ("template", "path", "cause"),
    [
        ({"maxReplicas": 2}, "maxReplicas", "number of members"),
        ({"schedules": [window(maxReplicas=2)]}, "schedules.0.maxReplicas", "number of members"),
        ({"scaleTargetRef": None, "connector": {"strimzi": {"name": "s3"}}}, "connector", "cannot be split"),
        ({"signals": [LAG]}, "signals.0.scope", "required"),
        ({"signals": [SHARED | {"share": "1/2"}]}, "signals.0.share", "from the weights"),
        ({"signals": [SHARED | {"target": {"value": 1}}]}, "signals.0.scope", "make it Local"),
        (
            {"signals": [SHARED, LOCAL], "formula": {"expression": "lag + own", "target": {"averageValue": 1}}},
            "formula.expression",
            "all Shared or all Local",
        ),
        ({"formula": {"expression": "lag", "target": {"value": 1}}}, "formula.target", "averageValue"),
    ],
)
def test_validation_names_what_cannot_be_split(template, path, cause):
    weights = dict.fromkeys("abc", 1)
    assert faults_of(manifest(weights)) == []

    (fault,) = faults_of(manifest(weights, **template))

    assert ".".join(map(str, fault.path)) == f"spec.template.{path}"
    assert cause in fault.message
