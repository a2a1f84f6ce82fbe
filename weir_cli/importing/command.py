"""`weir import keda` and `weir import hpa`."""

import re
import shlex
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, NoReturn

import typer

from weir_cli.kubectl import Context, Everywhere, Kubeconfig, Namespace, run
from weir_core.errors import WeirError
from weir_core.text import printable

if TYPE_CHECKING:
    from weir_core.keda.conversion import Converter, Outcome
    from weir_core.keda.inventory import Options
    from weir_core.kube.client import Kube
    from weir_core.kube.kinds import Kind
    from weir_core.located import Located

app = typer.Typer(no_args_is_help=True, help="Print Weir's resources for KEDA's objects or for plain HPAs.")

Files = Annotated[list[str] | None, typer.Argument(help="Files, directories, or - for standard input.")]
FromCluster = Annotated[
    bool, typer.Option("--from-cluster", help="Read the cluster; beside files, only for what they refer to.")
]
Preview = Annotated[bool, typer.Option("--preview", help="Set mode: Preview, to run beside the old autoscaler.")]


class _Inputs(NamedTuple):
    files: list[str]
    from_cluster: bool
    namespace: str | None
    everywhere: bool
    context: str | None
    kubeconfig: Path | None


@app.command()
def keda(
    files: Files = None,
    from_cluster: FromCluster = False,
    preview: Preview = False,
    adopt: Annotated[bool, typer.Option("--adopt", help="Take over KEDA's HPA once it is orphaned.")] = False,
    keda_namespace: Annotated[str, typer.Option(help="Where ClusterTriggerAuthentications' Secrets are.")] = "keda",
    assume: Annotated[
        list[str] | None,
        typer.Option(metavar="SECRET/KEY=VALUE", help="A setting that is kept in a Secret, like sasl. It is printed."),
    ] = None,
    namespace: Namespace = None,
    everywhere: Everywhere = False,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
) -> None:
    """Convert ScaledObjects, ScaledJobs and their authentications. Exits 1 if anything is not carried over."""
    from weir_core.keda.conversion import KEDA
    from weir_core.keda.inventory import Options

    assumed = {}
    for each in assume or ():
        match = re.fullmatch(r"([^/=]+)/([^/=]+)=(.*)", each) or _fail("--assume takes SECRET/KEY=VALUE")
        assumed[match[1], match[2]] = match[3].strip()
    inputs = _Inputs(files or [], from_cluster, namespace, everywhere, context, kubeconfig)
    _import(inputs, KEDA, Options(preview, adopt, keda_namespace, assumed))


@app.command()
def hpa(
    files: Files = None,
    from_cluster: FromCluster = False,
    preview: Preview = False,
    namespace: Namespace = None,
    everywhere: Everywhere = False,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
) -> None:
    """Convert HPAs to Autoscalers that adopt them. Exits 1 if anything is not carried over."""
    from weir_cli.importing import hpas
    from weir_core.keda.inventory import Options
    from weir_core.kube import kinds

    inputs = _Inputs(files or [], from_cluster, namespace, everywhere, context, kubeconfig)
    _import(inputs, {kinds.HPA: hpas.convert}, Options(preview))


def _fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(2)


def _import(inputs: _Inputs, converters: Mapping["Kind", "Converter"], options: "Options") -> None:
    from weir_cli.manifests import read_manifests
    from weir_core.keda.conversion import convert
    from weir_core.keda.inventory import Inventory
    from weir_core.keda.output import is_namespace

    if not inputs.files and not inputs.from_cluster:
        _fail("give files, directories, - for standard input, or --from-cluster")
    if not inputs.from_cluster and (inputs.everywhere or inputs.context or inputs.kubeconfig):
        _fail("-A, --context and --kubeconfig need --from-cluster")
    for flag, name in (("--namespace", inputs.namespace), ("--keda-namespace", options.keda_namespace)):
        if name is not None and not is_namespace(name):
            _fail(f"{flag} must be the name of a namespace")
    read = list(read_manifests(inputs.files))
    unread = [each.message for each in read if isinstance(each, WeirError)]
    for message in unread:
        typer.echo(f"Error: {message}", err=True)
    documents = [each for each in read if not isinstance(each, WeirError)]
    if inputs.from_cluster:
        try:
            work = partial(_with_cluster, inputs, documents, converters, options)
            outcome = run(work, inputs.kubeconfig, inputs.context, inputs.namespace)
        except WeirError as error:
            _fail(error.message)
    else:
        inventory = Inventory(inputs.namespace or "")
        inventory.add(documents)
        outcome = convert(inventory, converters, options)
    if unread and not outcome.found:
        raise typer.Exit(2)
    if not outcome.found:
        where = "the input" if inputs.files else "the cluster" if inputs.everywhere else "this namespace; -A reads all"
        _fail(f"there is no {' or '.join(dict.fromkeys(kind.name for kind in converters))} in {where}")
    _print(outcome, inputs)
    if unread:
        typer.echo("Nothing was imported from what could not be read; see the errors above.", err=True)
    raise typer.Exit(0 if outcome.report.whole and not unread else 1)


async def _with_cluster(
    inputs: _Inputs,
    documents: list["Located"],
    converters: Mapping["Kind", "Converter"],
    options: "Options",
    kube: "Kube",
    namespace: str,
) -> "Outcome":
    from weir_cli.importing import cluster
    from weir_core.keda.conversion import KEDA
    from weir_core.keda.inventory import Inventory

    inventory = Inventory(namespace)
    if not inputs.files:
        where = "" if inputs.everywhere else inventory.namespace
        documents = await cluster.list_all(kube, converters, where)
        add_ons, forbidden = await cluster.list_add_ons(kube, where) if converters is KEDA else ([], [])
        documents += add_ons
        for kind in forbidden:
            typer.echo(f"Note: you may not list the kind {kind}; Weir has no counterpart of it.", err=True)
    inventory.add(documents)
    return await cluster.convert_with(kube, inventory, converters, options)


def _print(outcome: "Outcome", inputs: _Inputs) -> None:
    from weir_core.documents import dump_yaml

    typer.echo("---\n".join(map(dump_yaml, outcome.documents)), nl=False)
    lines = [str(finding) for finding in outcome.report]
    if outcome.secrets:
        lines.append("Weir reads only Secrets that carry its label:")
    for namespace, names in outcome.secrets.items():
        flags = {"--kubeconfig": inputs.kubeconfig, "--context": inputs.context, "-n": namespace}
        place = [word for flag, value in flags.items() if value for word in (flag, str(value))]
        lines.append(shlex.join(["kubectl", *place, "label", "secret", *names, "weir.dev/readable=true"]))
    if outcome.left_out:
        lines.append(f"Left out of the output: {outcome.left_out} of {outcome.found} objects.")
    elif not outcome.report.whole:
        lines.append("Not everything was carried over; read the above before you apply the output.")
    for line in lines:
        typer.echo(printable(line), err=True)
