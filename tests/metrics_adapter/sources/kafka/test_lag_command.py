"""`weir lag`."""

import json
import re
import socket

import pytest
import typer
from typer.testing import CliRunner

from tests.metrics_adapter.sources.kafka.harness import TokenServer
from weir_cli.lag.command import lag

pytestmark = pytest.mark.servers("brokers")


def run(servers, group, *flags, **variables):
    app = typer.Typer()
    app.command()(lag)
    return CliRunner().invoke(app, ["--bootstrap-server", servers, "--group", group, *map(str, flags)], env=variables)


def test_json_agrees_with_kafkas_own_tool(kafka, backlog):
    result = json.loads(run(kafka.bootstrap, backlog[0], "-o", "json").stdout)
    assert (result["lag"], result["arrivalRate"], result["consumptionRate"]) == (30, 0, 0)
    assert {(it["topic"], it["partition"]): it["lag"] for it in result["partitions"]} == kafka.partition_lags(
        backlog[0]
    )


def test_the_table_has_a_line_for_each_partition_and_a_total(kafka, backlog):
    result = run(kafka.bootstrap, backlog[0], "--topic", backlog[1], "--window", 0.1)
    header, *rows, total = [line.split() for line in result.stdout.splitlines()]
    assert header == ["TOPIC", "PARTITION", "COMMITTED", "START", "END", "LAG", "IN/S", "OUT/S", "OLDEST"]
    assert [row[:6] for row in rows] == [[backlog[1], str(index), "0", "0", "10", "10"] for index in range(3)]
    assert total[:2] == ["TOTAL", "30"]
    assert re.fullmatch(r"([\d.]+(h|m|s|ms))+", total[-1])


def test_the_password_comes_from_a_file_or_a_variable(cluster, backlog, tmp_path):
    (path := tmp_path / "password").write_text("reader-secret\n")
    flags = ["--tls-ca", cluster.authority.cert, "--sasl-mechanism", "SCRAM-SHA-512", "--sasl-username", "reader"]
    flags = [cluster.bootstrap("SECURE"), backlog[0], *flags, "--window", 0, "-o", "json"]
    assert json.loads(run(*flags, "--sasl-password-file", path).stdout)["lag"] == 30
    assert json.loads(run(*flags, WEIR_SASL_PASSWORD="reader-secret").stdout)["lag"] == 30
    refused = run(*flags, WEIR_SASL_PASSWORD="wrong")
    assert (refused.exit_code, refused.stdout, "authentication failed" in refused.stderr) == (1, "", True)
    assert run(*flags).exit_code == 2


def test_oauth(cluster, backlog):
    with TokenServer(lifetime=60) as tokens:
        flags = ["--sasl-mechanism", "OAUTHBEARER", "--sasl-username", "weir", "--oauth-token-url", tokens.url]
        result = run(cluster.bootstrap("SASL"), backlog[0], *flags, "--window", 0, WEIR_SASL_PASSWORD="client-secret")
    assert result.stdout.splitlines()[-1].split()[:2] == ["TOTAL", "30"]


def test_errors_are_one_clear_line(kafka):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cases = {
            "connection refused": run(f"127.0.0.1:{closed.getsockname()[1]}", "group"),
            "HOST:PORT": run("127.0.0.1", "group"),
            "no subscription and no commits": run(kafka.bootstrap, "misspelt"),
            "does not exist": run(kafka.bootstrap, "group", "--topic", "absent"),
        }
    for text, result in cases.items():
        assert (result.exit_code, result.stderr.count("\n"), text in result.stderr) == (1, 1, True), result.output
    assert run(kafka.bootstrap, "group", "--topic", "no spaces").exit_code == 2
