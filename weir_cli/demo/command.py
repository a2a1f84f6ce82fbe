"""`weir demo`."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from weir_cli.sandbox.interrupts import tidy_exit
from weir_cli.sandbox.options import MetricsApi, SandboxOptions


def demo(
    metrics_api: Annotated[MetricsApi, typer.Option(help="The API that Weir's HPAs read.")] = MetricsApi.EXTERNAL,
    picture: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the last frame here, as SVG.")] = None,
) -> None:
    """Watch a connector and a Deployment follow a wave of Kafka records, on real local servers."""
    if metrics_api == MetricsApi.NONE:
        raise typer.BadParameter("the demo needs HPAs, so give external or custom", param_hint="--metrics-api")
    with tidy_exit():
        from weir_cli.demo import view
        from weir_cli.demo.scenario import Scenario
        from weir_cli.demo.story import CONNECTOR, DEPLOYMENT, Course
        from weir_cli.sandbox.sandbox import Sandbox

        directory = Path(tempfile.mkdtemp(prefix="weir-demo-"))
        typer.echo("Starting Kubernetes, Kafka, Kafka Connect, Prometheus and Weir on loopback...")
        try:
            with Sandbox(directory, SandboxOptions(metrics_api=metrics_api)) as sandbox:
                typer.echo("Creating a sink connector, a Deployment of consumers and an Autoscaler for each...")
                scenario = Scenario(sandbox, "demo")
                scenario.set_up()
                typer.echo("Sending a wave of records. Weir measures the lag, and the stock HPA controller decides.")
                typer.echo(f"To look around meanwhile, see {sandbox.folder.env_file}\n")
                samples = view.show(scenario.play(), scenario.wave)
        except KeyboardInterrupt:
            shutil.rmtree(directory, ignore_errors=True)
            raise
        except Exception:
            _keep_only_logs(directory)
            raise
    typer.echo("\n".join(["", *view.summary(samples)]))
    if picture:
        picture.write_text(view.picture(samples, scenario.wave), encoding="utf-8")
    if not all(Course.of(name, samples).rose_and_fell for name in (CONNECTOR, DEPLOYMENT)):
        _keep_only_logs(directory)
        raise typer.Exit(1)
    shutil.rmtree(directory, ignore_errors=True)


def _keep_only_logs(directory: Path) -> None:
    logs = directory / "state" / "logs"
    if not logs.exists():
        shutil.rmtree(directory, ignore_errors=True)
        return
    for path in set(logs.parent.iterdir()) - {logs}:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
    typer.echo(f"The servers' logs are kept in {logs}", err=True)
