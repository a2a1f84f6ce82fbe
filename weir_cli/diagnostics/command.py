"""`weir explain`, `weir top` and `weir doctor`, which take kubectl's flags."""

import asyncio
import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from weir_cli.kubectl import Context, Everywhere, Kubeconfig, Namespace, Work, bare, completions, run
from weir_core.errors import TransientError, WeirError

if TYPE_CHECKING:
    from weir_core.kube.client import Kube

T = TypeVar("T")

_REFRESH = 2.0
_KINDS = {"job": "JobScaler", "fleet": "FleetAutoscaler"}


def _output(text: str | None) -> str | None:
    if bare(text) not in (None, "json", "yaml"):
        raise typer.BadParameter("give json or yaml")
    return bare(text)


def _complete_names(ctx: typer.Context, incomplete: str) -> list[str]:
    from weir_cli.diagnostics.gather import autoscalers, job_scalers

    async def fetch(kube: "Kube", namespace: str) -> list[str]:
        jobs = [f"job:{each['metadata']['name']}" for each in await job_scalers(kube, namespace)]
        return [each["metadata"]["name"] for each in await autoscalers(kube, namespace)] + jobs

    return completions(fetch, ctx, incomplete)


Output = Annotated[
    str | None,
    typer.Option("--output", "-o", callback=_output, autocompletion=lambda: ["json", "yaml"], help="json or yaml."),
]


def _run(work: Work[T], kubeconfig: Path | None, context: str | None, namespace: str | None, everywhere: bool) -> T:
    try:
        return run(lambda kube, own: work(kube, "" if everywhere else own), kubeconfig, context, namespace)
    except WeirError as error:
        raise SystemExit(f"Error: {error.message}") from None


def _print(document: object, output: str) -> None:
    from weir_core.documents import dump_yaml

    typer.echo(json.dumps(document, indent=2) if output == "json" else dump_yaml(document).rstrip())


def explain(
    name: Annotated[
        str, typer.Argument(autocompletion=_complete_names, help="The Autoscaler, job:NAME or fleet:NAME.")
    ],
    namespace: Namespace = None,
    everywhere: Everywhere = False,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    output: Output = None,
) -> None:
    """Say why an Autoscaler, a JobScaler or a fleet has its count."""
    from weir_cli.diagnostics import gather, views

    kind, _, name = name.rpartition("/")  # as `kubectl get -o name` prints it
    name = next((f"{short}:{name}" for short in _KINDS if kind.lower().startswith(short)), name)

    async def work(kube: "Kube", where: str) -> None:
        found = await gather.explanations(kube, where, name) if name else []
        if not found:
            place = f"namespace {where}; -A looks in all" if where else "any namespace"
            short, _, bare = name.rpartition(":")
            wanted = f"{_KINDS[short]} {bare!r}" if short in _KINDS else f"Autoscaler {name!r}"
            raise WeirError("NotFound", f"there is no {wanted} in {place}")
        if output:
            _print({"items": found} if everywhere else found[0], output)
        for index, each in enumerate(() if output else found):
            typer.echo("\n" * bool(index), nl=False)
            views.show(views.explanation(each, time.time()))

    _run(work, kubeconfig, context, namespace, everywhere)


def top(
    namespace: Namespace = None,
    everywhere: Everywhere = False,
    selector: Annotated[str, typer.Option("--selector", "-l", callback=bare, help="A label selector.")] = "",
    once: Annotated[bool, typer.Option("--once", help="Print the table once, as in a pipe.")] = False,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    output: Output = None,
) -> None:
    """Show all Autoscalers and JobScalers live, those in trouble first."""
    from weir_cli.diagnostics import gather, views

    async def work(kube: "Kube", where: str) -> None:
        every = await gather.explanations(kube, where, labels=selector)
        if output:
            _print({"items": every}, output)
        elif not once and sys.stdout.isatty():
            await follow(kube, where, every)
        elif every:
            views.show(views.top(every, namespaces=everywhere))
        else:
            typer.echo(f"No Autoscalers in {f'namespace {where}' if where else 'any namespace'}.", err=True)

    async def follow(kube: "Kube", where: str, every: list[dict[str, object]]) -> None:
        read, fault = time.strftime("%X"), ""
        with views.live() as draw:
            while True:
                rows, footer = max(1, views.console().height - 3), f"{fault}As of {read}. Ctrl-C ends it."
                draw(views.top(every, namespaces=everywhere, rows=rows, footer=footer))
                await asyncio.sleep(_REFRESH + len(every) / 250)
                try:
                    every, read, fault = (
                        await gather.explanations(kube, where, labels=selector),
                        time.strftime("%X"),
                        "",
                    )
                except TransientError as error:
                    fault = f"OUT OF DATE: {error.message}. "

    try:
        _run(work, kubeconfig, context, namespace, everywhere)
    except KeyboardInterrupt:
        raise typer.Exit from None


def doctor(
    namespace: Namespace = None,
    everywhere: Everywhere = False,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    output: Output = None,
) -> None:
    """Check the installation and each Connection, and say how to cure what is wrong. Exits 1 if a check fails."""
    from weir_cli.diagnostics import views
    from weir_cli.diagnostics.doctor import diagnose

    findings = _run(diagnose, kubeconfig, context, namespace, everywhere)
    healthy = all(finding.status != "failed" for finding in findings)
    if output:
        _print({"healthy": healthy, "checks": [finding._asdict() for finding in findings]}, output)
    else:
        views.show(views.diagnosis(findings))
    raise typer.Exit(0 if healthy else 1)
