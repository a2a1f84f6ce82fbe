import io
from xml.etree import ElementTree

import pytest
from rich.console import Console

from weir_cli.demo import view
from weir_cli.demo.scenario import Scenario
from weir_cli.demo.story import CONNECTOR, DEPLOYMENT, Course, Wave

pytestmark = pytest.mark.servers("sandbox")


@pytest.mark.timeout(330)
def test_a_connector_and_a_deployment_follow_the_wave(sandbox, cluster, connect, namespace):
    scenario = Scenario(sandbox, namespace, Wave(lead=1, length=25))
    connect.created.add(scenario.connector)
    screen = io.StringIO()

    scenario.set_up()
    samples = view.show(scenario.play(), scenario.wave, Console(file=screen, force_terminal=False))

    for name in (CONNECTOR, DEPLOYMENT):
        course = Course.of(name, samples)
        assert course.rose_and_fell, screen.getvalue()
        assert course.peak >= 3, screen.getvalue()
        rescales = [e for e in cluster.events("HorizontalPodAutoscaler", name, namespace) if "Rescale" in e["reason"]]
        assert rescales, "it must be the stock HPA controller that decided"
    assert all("rose and fell" in line for line in view.summary(samples))
    assert "archive" in "".join(ElementTree.fromstring(view.picture(samples, scenario.wave)).itertext())
