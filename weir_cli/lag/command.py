"""`weir lag`."""

import json
import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from weir_cli.output import Output, exit_on_error
from weir_core.text import printable

PASSWORD_VARIABLE = "WEIR_SASL_PASSWORD"


class Reset(StrEnum):
    EARLIEST = "earliest"
    LATEST = "latest"


class Isolation(StrEnum):
    COMMITTED = "read_committed"
    UNCOMMITTED = "read_uncommitted"


class Mechanism(StrEnum):
    PLAIN = "PLAIN"
    SCRAM_256 = "SCRAM-SHA-256"
    SCRAM_512 = "SCRAM-SHA-512"
    OAUTH = "OAUTHBEARER"
    MSK = "AWS_MSK_IAM"
    KERBEROS = "GSSAPI"


def _secure(text: str, **settings: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="TLS and login", **settings)


def _file(text: str) -> Any:
    return _secure(text, exists=True, dir_okay=False)


def lag(
    bootstrap_server: Annotated[list[str], typer.Option(metavar="HOST:PORT", help="A broker; repeat, or use commas.")],
    group: Annotated[str | None, typer.Option(help="The consumer group.")] = None,
    share_group: Annotated[str | None, typer.Option(help="A share group, in place of --group.")] = None,
    topic: Annotated[
        list[str] | None, typer.Option(help="A topic to count; by default the group's subscription, else its commits.")
    ] = None,
    topic_pattern: Annotated[str | None, typer.Option(help="Count the topics whose whole name matches.")] = None,
    partitions: Annotated[str | None, typer.Option(help="The partitions to count, like 0,3,8-11.")] = None,
    offset_reset_policy: Annotated[Reset, typer.Option(help="Where the group starts without a commit.")] = Reset.LATEST,
    isolation_level: Annotated[Isolation, typer.Option(help="The consumer's.")] = Isolation.UNCOMMITTED,
    window: Annotated[float, typer.Option(min=0, max=600, help="Seconds to measure rates over; 0 skips them.")] = 1.0,
    output: Annotated[Output, typer.Option("--output", "-o", help="The format.")] = Output.TABLE,
    tls: Annotated[bool, _secure("Use TLS with the system's roots; the files below imply it.")] = False,
    tls_ca: Annotated[Path | None, _file("PEM certificates to trust.")] = None,
    tls_cert: Annotated[Path | None, _file("A PEM client certificate.")] = None,
    tls_key: Annotated[Path | None, _file("Its unencrypted PEM key.")] = None,
    sasl_mechanism: Annotated[Mechanism | None, _secure("How to log in.", case_sensitive=False)] = None,
    sasl_username: Annotated[str | None, _secure("The user, or the OAuth client's id.")] = None,
    sasl_password_file: Annotated[
        Path | None, _file(f"Holds the password, or the OAuth client's secret; else set {PASSWORD_VARIABLE}.")
    ] = None,
    oauth_token_url: Annotated[str | None, _secure("The token endpoint, for OAUTHBEARER.")] = None,
    oauth_scope: Annotated[list[str] | None, _secure("A scope to ask for.")] = None,
    oauth_extension: Annotated[list[str] | None, _secure("A SASL extension.", metavar="KEY=VALUE")] = None,
    aws_region: Annotated[str | None, _secure("For AWS_MSK_IAM, which uses your own AWS identity.")] = None,
    kerberos_service_name: Annotated[str, _secure("For GSSAPI, which uses your own ticket.")] = "kafka",
) -> None:
    """Show a consumer group's lag, straight from Kafka: the records that it could read now."""
    if (group is None) == (share_group is None):
        raise typer.BadParameter("give either --group or --share-group")
    if topic and topic_pattern:
        raise typer.BadParameter("give --topic or --topic-pattern, not both")
    if (tls_cert is None) != (tls_key is None):
        raise typer.BadParameter("--tls-cert and --tls-key go together")
    secrets: dict[str, str] = {}

    def secret(name: str, text: str) -> dict[str, Any]:
        secrets[name] = text
        return {"secretKeyRef": {"name": "flags", "key": name}}

    kafka: dict[str, Any] = {"bootstrapServersFrom": {"value": ",".join(bootstrap_server)}}
    files = {name: path for name, path in (("ca", tls_ca), ("cert", tls_cert), ("key", tls_key)) if path}
    if tls or files or sasl_mechanism is Mechanism.MSK:
        kafka["tls"] = {name: secret(name, path.read_text(errors="replace")) for name, path in files.items()}
    if sasl_mechanism:
        sasl = kafka["sasl"] = {"mechanism": sasl_mechanism.value}
        if sasl_mechanism is Mechanism.MSK:
            sasl["aws"] = {"region": _needed(aws_region, "--aws-region")}
        elif sasl_mechanism is Mechanism.KERBEROS:
            sasl["kerberos"] = {"serviceName": kerberos_service_name}
        else:
            user = {"value": _needed(sasl_username, "--sasl-username")}
            given = (
                sasl_password_file.read_text(errors="replace") if sasl_password_file else os.getenv(PASSWORD_VARIABLE)
            )
            text = _needed(given, f"--sasl-password-file or {PASSWORD_VARIABLE}").rstrip("\r\n")
            password = secret("password", text)
            if sasl_mechanism is Mechanism.OAUTH:
                sasl["oauth"] = {
                    "tokenUrl": _needed(oauth_token_url, "--oauth-token-url"),
                    "clientId": user,
                    "clientSecret": password,
                    "scopes": oauth_scope or [],
                    "extensions": dict(entry.partition("=")[::2] for entry in oauth_extension or ()),
                }
            else:
                sasl |= {"username": user, "password": password}
    elif sasl_username or sasl_password_file:
        raise typer.BadParameter("a login needs --sasl-mechanism")
    query = {
        "consumerGroup": group,
        "shareGroup": share_group,
        "topics": topic or None,
        "topicPattern": topic_pattern,
        "partitions": partitions,
        "offsetResetPolicy": offset_reset_policy.value,
        "isolationLevel": isolation_level.value,
    }
    with exit_on_error():
        result = _read(kafka, secrets, {name: value for name, value in query.items() if value is not None}, window)
    typer.echo(json.dumps(result, indent=2) if output is Output.JSON else _table(result))


def _needed(value: str | None, flag: str) -> str:
    if not value:
        raise typer.BadParameter(f"this SASL mechanism needs {flag}")
    return value


def _read(kafka: dict[str, Any], secrets: dict[str, str], query: dict[str, Any], window: float) -> dict[str, Any]:
    import asyncio

    from metrics_adapter.sources.kafka.access import Login, plain_query
    from metrics_adapter.sources.kafka.once import read_lag
    from weir_core.endpoint import Endpoint
    from weir_core.errors import InvalidError
    from weir_core.net.addresses import DENIED_BY_DEFAULT, AddressPolicy
    from weir_core.resources.connection import ConnectionSpec, values_in
    from weir_core.sources.kafka import KafkaQuery

    try:
        spec, asked = ConnectionSpec.parse({"kafka": kafka}, "connection"), KafkaQuery.parse(query, "query")
    except InvalidError as error:
        raise typer.BadParameter(error.message) from None
    texts = {value: secrets[value.reference.key] for _, value in values_in(spec, "spec") if value.reference}

    async def read() -> dict[str, Any]:
        # The user runs this, so every address is open, and so is their own cloud or Kerberos identity.
        login = Login(Endpoint(spec, texts, shared=True), AddressPolicy.parse(allow=DENIED_BY_DEFAULT))
        try:
            return await read_lag(login.access, login.credentials, plain_query(asked), window)
        finally:
            await login.close()

    return asyncio.run(read())


def _table(result: dict[str, Any]) -> str:
    from weir_core.duration import format_duration

    columns = {"topic": "TOPIC", "partition": "PARTITION", "committed": "COMMITTED", "start": "START", "end": "END"}
    columns["lag"] = "LAG"
    if result.get("heldByTransactions"):
        columns["heldByTransactions"] = "HELD"
    if "arrivalRate" in result:
        columns |= {"arrivalRate": "IN/S", "consumptionRate": "OUT/S"}
    columns["oldestRecordAgeSeconds"] = "OLDEST"

    def cell(row: dict[str, Any], key: str) -> str:
        value = row.get(key, "")
        if key == "oldestRecordAgeSeconds":
            return format_duration(value) if row["lag"] and isinstance(value, float) else "-"
        return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)

    rows = [*result["partitions"], result | {"topic": "TOTAL"}]
    lines = [list(columns.values()), *([cell(row, key) for key in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = ["  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]) for line in lines]
    return "\n".join([*table, *(f"Note: {printable(note['message'])} ({note['reason']})" for note in result["notes"])])
