"""Logins, ACLs and the address policy."""

import asyncio
import time

import pytest

from tests.metrics_adapter.sources.kafka.harness import (
    Server,
    Tap,
    TokenServer,
    Weir,
    allow,
    endpoint,
    login,
    reasons,
    secret,
)
from tests.support.kafka import unique
from weir_cli.sandbox.pki import Authority
from weir_core.net.addresses import AddressPolicy

pytestmark = pytest.mark.servers("brokers")

MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


def trust(authority):
    return {"ca": {"value": authority.cert.read_text()}}


def oauth(cluster, tokens, listener="SASL", password="client-secret", **more):
    client = {"tokenUrl": tokens.url, "clientId": {"value": "weir"}, "clientSecret": secret("client"), **more}
    return endpoint(
        cluster.bootstrap(listener), {"client": password}, sasl={"mechanism": "OAUTHBEARER", "oauth": client}
    )


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_password_logs_in_and_a_wrong_one_says_so_quickly(cluster, weir, backlog, mechanism, capfd):
    began = time.monotonic()
    failure = weir.watch(backlog[0], login(cluster, "reader", "wrong-secret", mechanism)).first()
    assert time.monotonic() - began < 4
    assert (failure.reason, failure.message[:21]) == ("AuthenticationFailed", "authentication failed")
    assert "wrong-secret" not in failure.message + capfd.readouterr().err
    weir.watch(backlog[0], login(cluster, "reader", "reader-secret\n", mechanism)).lag(30)


def test_tls_verifies_the_broker(cluster, weir, backlog, tmp_path):
    servers = cluster.bootstrap("TLS")
    weir.watch(backlog[0], endpoint(servers, tls=trust(cluster.authority))).lag(30)
    failure = weir.watch(backlog[0], endpoint(servers, tls=trust(Authority(tmp_path, "other")))).first()
    assert (failure.reason, "check tls.ca" in failure.message) == ("TLSFailed", True)
    assert weir.watch(backlog[0], endpoint(servers, tls={})).first().reason == "TLSFailed"


def test_tls_verifies_the_brokers_name(cluster, weir, backlog, loop, cleanup):
    async def relay(reader, writer):
        answers, broker = await asyncio.open_connection("127.0.0.1", cluster.port(1, "TLS"))
        broker.write(await reader.read(65536))
        while data := await answers.read(65536):
            writer.write(data)

    elsewhere = cleanup(Server(loop, relay, "127.0.0.2")).address
    assert "mismatch" in weir.watch(backlog[0], endpoint(elsewhere, tls=trust(cluster.authority))).first().message


def test_scram_over_tls(cluster, weir, backlog):
    weir.watch(backlog[0], login(cluster, "reader", None, "SCRAM-SHA-512", "SECURE", tls=trust(cluster.authority))).lag(
        30
    )


def test_mutual_tls(cluster, weir, backlog):
    pair, servers = cluster.authority.issue("reader"), cluster.bootstrap("MUTUAL")
    tls = trust(cluster.authority) | {"cert": {"value": pair.cert.read_text()}, "key": secret("key")}
    weir.watch(backlog[0], endpoint(servers, {"key": pair.key.read_text()}, tls=tls)).lag(30)
    assert "cert" in weir.watch(backlog[0], endpoint(servers, tls=trust(cluster.authority))).first().message


def test_a_listener_of_another_kind_is_named_as_the_cause(cluster, weir, backlog):
    def message(at):
        return weir.watch(backlog[0], at).first().message

    tls = trust(cluster.authority)
    assert "expects TLS" in message(endpoint(cluster.bootstrap("TLS")))
    assert "tls" in message(endpoint(cluster.bootstrap(), tls=tls))
    assert "sasl" in message(endpoint(cluster.bootstrap("SASL")))
    assert "a listener with SASL" in message(login(cluster, "reader", listener="PLAINTEXT"))
    aws = {"region": "eu-west-1", "accessKeyId": {"value": "AKID"}, "secretAccessKey": secret("key")}
    msk = endpoint(cluster.bootstrap("SECURE"), {"key": "k"}, tls=tls, sasl={"mechanism": "AWS_MSK_IAM", "aws": aws})
    assert "does not take AWS_MSK_IAM; use SCRAM-SHA-512" in message(msk)


def test_oauth_tokens_are_renewed_with_no_gap(cluster, weir, backlog):
    with TokenServer(lifetime=3) as tokens:
        watch = weir.watch(backlog[0], oauth(cluster, tokens, "EXPIRING"))
        watch.lag(30)
        began = time.monotonic()
        watch.until(lambda sample: sample.time > began + 4)
        assert tokens.granted >= 2
        assert [result for result in watch.results if getattr(result, "value", None) != 30] == []


def test_oauth_extensions_reach_the_broker_and_a_wrong_client_is_refused(cluster, weir, backlog):
    with TokenServer(lifetime=60) as tokens:
        weir.watch(backlog[0], oauth(cluster, tokens, extensions={"logicalCluster": "lkc-1"})).lag(30)
        # The broker refuses an extension whose name is not all letters, which shows that it got there.
        assert (
            weir.watch(backlog[0], oauth(cluster, tokens, extensions={"a1": "b"})).first().reason
            == "AuthenticationFailed"
        )
        failure = weir.watch(backlog[0], oauth(cluster, tokens, password="wrong")).first()
        assert (failure.reason, "tokenUrl" in failure.message) == ("AuthenticationFailed", True)


def test_describe_is_enough_and_one_forbidden_group_fails_alone(kafka, cluster, weir, backlog):
    topic, groups = backlog[1], [unique("group") for _ in range(5)]
    for group in groups:
        kafka.commit(group, topic)
    allow(kafka, "least", ("TOPIC", topic, "DESCRIBE"), *(("GROUP", group, "DESCRIBE") for group in groups[1:]))
    at = login(cluster, "least")
    forbidden, *allowed = [weir.watch(group, at) for group in groups]
    assert [reasons(watch.lag(30)) for watch in allowed] == [{"MarkersCounted"}] * 4
    assert "grant it Describe on the group" in forbidden.failure("AccessDenied").message
    hidden = weir.watch(groups[1], at, topics=[topic, kafka.create_topic(unique("hidden"))])
    assert "grant it Describe on the topic" in hidden.failure("AccessDenied").message

    allow(kafka, "least", ("GROUP", groups[0], "DESCRIBE"))
    forbidden.lag(30)


def test_the_policy_judges_resolved_and_advertised_addresses(cluster, loop, tap, backlog, cleanup):
    weir = cleanup(Weir(loop, None, AddressPolicy.parse(allow=["127.0.0.2/32"])))
    by_name = endpoint(f"localhost:{cluster.advertised_port(1, 'TAPPED')}")
    assert weir.watch(backlog[0], by_name).first().reason == "AddressDenied"

    door = cleanup(Server(loop, Tap(cluster.port(1, "TAPPED")), "127.0.0.2"))
    failure = weir.watch(backlog[0], endpoint(door.address)).first()
    assert (failure.reason, "--allow-cidr" in failure.message, door.connections) == ("AddressDenied", True, 1)
    assert [server.connections for server in tap.servers] == [0, 0, 0]


def test_bootstrap_servers_come_from_a_secret(cluster, weir, backlog):
    at = endpoint(None, {"servers": f"PLAINTEXT://{cluster.bootstrap()}\n"}, bootstrapServersFrom=secret("servers"))
    assert weir.watch(backlog[0], at).first().value == 30
