import pytest

from tests.support.team import promql

pytestmark = pytest.mark.servers("sandbox")


def test_a_target_between_two_thousandths_gives_the_count_that_the_reading_says(team):
    team.deploy()
    team.autoscale(promql(0.0045, "0.0015"))

    team.reaches(3)
    assert team.reading()["wish"] == 3
