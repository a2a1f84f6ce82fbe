"""One KEDA trigger, taken through `weir import keda`."""

from typing import NamedTuple

import yaml
from typer.testing import CliRunner

from tests.metrics_adapter.sources.harness import CANARY
from weir_cli.importing.command import app


class Imported(NamedTuple):
    code: int
    report: str
    system: dict | None = None
    query: dict | None = None
    signal: dict | None = None


def import_trigger(kind, metadata, auth=(), assumed=(), **fields):
    """Each of `auth` is a parameter that comes from the key of that name in the Secret `login`.

    Each of `assumed` is like `KEY=VALUE`, for a setting there that Weir needs in place. `fields` are the trigger's.
    """
    head = {"apiVersion": "keda.sh/v1alpha1", "metadata": {"name": "app", "namespace": "shop"}}
    trigger = {"type": kind, "metadata": metadata, **fields} | ({"authenticationRef": {"name": "app"}} if auth else {})
    documents = [head | {"kind": "ScaledObject", "spec": {"scaleTargetRef": {"name": "app"}, "triggers": [trigger]}}]
    if auth:
        references = [{"parameter": key, "name": "login", "key": key} for key in auth]
        documents.append(head | {"kind": "TriggerAuthentication", "spec": {"secretTargetRef": references}})
    flags = [f"--assume=login/{each}" for each in assumed]
    result = CliRunner().invoke(app, ["keda", "-", *flags], yaml.safe_dump_all(documents), catch_exceptions=False)
    assert CANARY not in result.stdout + result.stderr
    if not (printed := list(yaml.safe_load_all(result.stdout))):
        return Imported(result.exit_code, result.stderr)
    connection, autoscaler = printed
    ((source, system),), (signal,) = connection["spec"].items(), autoscaler["spec"]["signals"]
    return Imported(result.exit_code, result.stderr, system, signal[source], signal)
