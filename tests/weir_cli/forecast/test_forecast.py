import json
import math
import random
import subprocess
import sys
from statistics import fmean

import pytest
import typer
from typer.testing import CliRunner

from weir_cli.forecast import backtest, command
from weir_cli.forecast.backtest import decide, on_grid
from weir_core.forecasts import Prediction, parse, write
from weir_core.resources.forecast import Forecast

HOUR = 3600
HOURLY = Forecast.parse({"step": "1h", "horizon": "24h"})


def office(hour, night=100):
    """Busy from 8 to 18 on five days of seven."""
    return 1000 if 8 <= hour % 24 < 18 and hour // 24 % 7 < 5 else night


def history(days, shape=office, noise=0.1):
    rng = random.Random(1)
    return [(hour * HOUR, shape(hour) * (1 + rng.uniform(-noise, noise))) for hour in range(days * 24)]


def outcome(points):
    return decide(points, points[-1][0], HOURLY)


@pytest.mark.parametrize("days", [26, 28], ids=["saturday", "monday"])
def test_the_next_day_follows_the_week(days):
    found = outcome(history(days))
    forecast = found.forecast

    assert found.seasons == ("daily", "weekly")
    assert list(forecast.times) == [hour * HOUR for hour in range(days * 24 - 1, days * 24 + 24)]
    assert list(forecast.values) == pytest.approx([office(at // HOUR) for at in forecast.times], rel=0.15)
    assert forecast.backtest["mae"] < forecast.backtest["naiveMae"] == forecast.backtest["weeklyNaiveMae"]
    assert parse(write(forecast)) == forecast
    assert forecast.expires == forecast.times[-1]


def test_a_short_history_gives_a_daily_season_and_a_shorter_one_nothing():
    def wave(hour):
        return 500 + 300 * math.sin(hour * math.pi / 12)

    found = outcome(history(7, wave))
    assert found.seasons == ("daily",)
    assert list(found.forecast.values) == pytest.approx([wave(at / HOUR) for at in found.forecast.times], rel=0.15)
    assert outcome(history(3, wave)).forecast.message == "there is 72h of history, and a backtest needs 90h"
    assert decide([], 0, HOURLY).forecast.reason == "TooLittleHistory"


@pytest.mark.parametrize(
    "points",
    [history(28, noise=0), history(14), history(28, lambda _: 7, noise=0), history(28, lambda _: 0)],
    ids=["exact weeks", "weekends that a daily season misses", "constant", "idle"],
)
def test_nothing_is_published_where_repeating_the_past_does_as_well(points):
    forecast = outcome(points).forecast
    assert forecast.reason == "NoBetterThanNaive"
    assert forecast.backtest["naiveMae"] == min(forecast.backtest[f"{each}NaiveMae"] for each in ("daily", "weekly"))


def test_idle_nights_are_predicted_as_exactly_nothing():
    forecast = outcome(history(28, lambda hour: office(hour, night=0))).forecast
    assert [value > 0 for value in forecast.values] == [office(at // HOUR, 0) > 0 for at in forecast.times]


def test_a_gap_is_not_taken_for_no_traffic_and_too_many_give_nothing():
    points = history(28)
    forecast = outcome([point for point in points if point[0] // (24 * HOUR) not in (14, 21)]).forecast
    assert max(forecast.values) == pytest.approx(1000, rel=0.15)
    assert outcome(points[::3]).forecast.reason == "TooManyGaps"
    assert decide(points[:-20], points[-1][0], HOURLY).forecast.reason == "TooManyGaps"


def test_the_grid_averages_leaves_gaps_and_starts_after_a_long_one():
    points = [(0, 9), (100 * HOUR, 1), (100 * HOUR + 60, 3), (101 * HOUR, math.nan), (102 * HOUR, 5), (103 * HOUR, 9)]
    assert on_grid(points, 102 * HOUR, HOUR, 200) == pytest.approx([2, math.nan, 5], nan_ok=True)


def test_the_backtest_scores_each_origin_at_the_horizon_from_the_past_alone(monkeypatch):
    seen = []

    def hold(past, periods, steps):
        seen.append(len(past))
        return [past[-1]] * steps

    monkeypatch.setattr(backtest, "predict", hold)
    forecast = outcome(history(28, lambda hour: hour, noise=0)).forecast

    assert isinstance(forecast, Prediction)
    assert (len(seen), seen[0], seen[-2:]) == (15, 20 * 24, [27 * 24, 28 * 24])
    errors = [forecast.backtest[name] for name in ("mae", "dailyNaiveMae", "weeklyNaiveMae")]
    assert errors == [fmean(range(1, 25)), 24, 168]


@pytest.fixture
def weir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{1_800_000_000 + at},{value:.1f}\r\n" for at, value in history(28))
    (tmp_path / "a.csv").write_text(f"\ufefftimestamp,value\r\n{rows}")
    app = typer.Typer(rich_markup_mode=None)
    app.command()(command.forecast)

    def run(line, code=0):
        result = CliRunner().invoke(app, line.split(), input=rows, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stderr if code else result.stdout

    return run


def test_a_file_gives_its_backtest_and_forecast_at_its_own_step(weir):
    found = json.loads(weir("a.csv -o json"))
    assert (found["passed"], len(found["series"]), found["expires"]) == (True, 7, "2027-02-12T13:00:00Z")
    assert f"the week before       {found['backtest']['weeklyNaiveMae']:.4g}" in weir("-")
    assert "No forecast (TooLittleHistory)" in weir("a.csv --history 72h --horizon 12h")


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("", 2, "give either a TRACE or --autoscaler"),
        ("a.csv --signal load", 2, "--signal does not go with a TRACE"),
        ("--autoscaler app --step 1m", 2, "--step does not go with --autoscaler"),
        ("a.csv --step 7m", 1, "--step: must divide a day"),
        ("a.csv --horizon soon", 1, "--horizon: 'soon' is not a duration"),
        ("none.csv", 1, "cannot read none.csv"),
    ],
)
def test_bad_input_is_named(weir, line, code, message):
    assert message in weir(line, code)


def test_only_a_forecast_needs_the_extra():
    script = "import sys; sys.modules.update(numpy=None, statsmodels=None); import weir_cli.main as m; m.main()"
    result = subprocess.run([sys.executable, "-c", script, "forecast", "-"], input="", capture_output=True, text=True)
    assert result.returncode == 1
    assert "pip install 'weir-autoscaler[forecast]'" in result.stderr


def test_a_published_value_covers_the_rise_to_the_next_point():
    predicted = Prediction.of(900, [(0, 1), (300, 8), (600, 2), (900, 1)])

    assert list(backtest.covering(predicted).values) == [8, 8, 2, 1]
