"""A login, from a Secret through the adapter to a real broker."""

import pytest
from confluent_kafka.admin import ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

from tests.support.kafka import Kafka
from tests.support.team import Backlog
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.kafka_config import KafkaOptions, Listener

pytestmark = pytest.mark.servers("sandbox")


def test_each_connection_logs_in_with_its_own_secret_and_follows_its_rotation(team, sandbox, tmp_path):
    options = KafkaOptions(listeners=[Listener("SECURE", tls=True, sasl=["SCRAM-SHA-512"])], users={"weir": "first"})
    with KafkaCluster(tmp_path, options) as brokers:
        kafka, pid = Kafka(brokers), sandbox.env["pids"]["adapter"]
        backlog = Backlog(kafka, 70, 1)

        def store(name, password):
            team.secret(name, user="weir", password=password, ca=brokers.authority.cert.read_text())

        for name, password in (("right", "first"), ("wrong", "guess")):
            user, secret, ca = ({"secretKeyRef": {"name": name, "key": key}} for key in ("user", "password", "ca"))
            sasl = {"mechanism": "SCRAM-SHA-512", "username": user, "password": secret}
            system = {"bootstrapServers": [brokers.bootstrap("SECURE")], "tls": {"ca": ca}, "sasl": sasl}
            store(name, password)
            team.apply("Connection", name, {"kafka": system})
            team.autoscale(backlog.signal(connection=name), name=name)
        team.serves("right.backlog", 70)
        team.refuses("wrong.backlog", "authentication failed")

        admin, scram = kafka.admin(), ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        admin.alter_user_scram_credentials([UserScramCredentialUpsertion("weir", scram, b"second")])["weir"].result(30)
        store("wrong", "second")
        team.serves("wrong.backlog", 70)
        store("right", "guess")
        team.refuses("right.backlog", "authentication failed")
        assert sandbox.env["pids"]["adapter"] == pid
