"""A name with an escape code and a newline, all the way through a cluster."""

import pytest

from tests.support.commands import run
from tests.support.team import promql

pytestmark = pytest.mark.servers("sandbox")


def test_a_targets_name_stays_text_in_the_condition_and_the_commands(sandbox, team):
    team.autoscale(promql(1), scaleTargetRef={"name": "a\x1b[2J\n[red]b"})
    team.shows("Ready", "TargetNotFound")

    assert all(each["message"].isprintable() for each in team.status()["conditions"])
    for command in (["explain", "app"], ["top"]):
        text = run(sandbox, "weir", *command, "-n", team.namespace)
        assert text.count(r"a\x1b[2J\n[red]b") == text.count("[red]") > 0
