"""The objects of a forecast's job, and the condition that tells of them."""

import re

from controller.forecasts.plan import first_run, job_objects
from controller.forecasts.reconciler import ForecastReconciler
from controller.runtime.conditions import Finding
from controller.settings import ControllerSettings
from tests.controller.autoscalers.world import KAFKA, autoscaler_spec
from weir_core.kube.kinds import Key
from weir_core.resources.stored import Stored

ON, OFF = ControllerSettings(enable_forecast_jobs=True), ControllerSettings()


def stored(autoscaler="orders", **signal):
    spec = autoscaler_spec(signals=[KAFKA | {"forecast": {}} | signal])
    return Stored(Key("shop", autoscaler), "uid-1", 1, "2026-01-01T00:00:00Z", {}, spec)


def objects(autoscaler="orders", **signal):
    found = stored(autoscaler, **signal)
    return job_objects(found, found.spec.signals[0], ON)


def test_names_are_short_enough_and_never_shared():
    pairs = [("a-b", "c"), ("a", "b-c"), ("a" * 63, "b" * 63), ("a" * 63, "c"), ("a" * 31, "c")]
    cron_jobs = [objects(autoscaler, name=signal).cron_job for autoscaler, signal in pairs]
    names = {cron_job["metadata"]["name"] for cron_job in cron_jobs}

    assert len(names) == len(pairs)
    assert all(re.fullmatch(r"[a-z][-a-z0-9]{,51}", name) for name in names)
    assert all(len(first_run(cron_job, "uid", 1)["metadata"]["name"]) <= 63 for cron_job in cron_jobs)


def test_default_schedules_are_hourly_and_spread_over_the_hour():
    schedules = {objects(f"app-{number}").cron_job["spec"]["schedule"] for number in range(100)}

    assert len(schedules) > 40
    assert schedules <= {f"{minute} * * * *" for minute in range(60)}
    assert objects(forecast={"schedule": "@daily"}).cron_job["spec"]["schedule"] == "@daily"


def test_only_another_question_or_unit_voids_a_forecast():
    first = objects().config_map

    assert objects(target={"averageValue": 7}, forecast={"lead": "1m"}).config_map == first
    assert objects(target={"maxDelay": "60s"}).config_map != first
    assert objects(kafka={"consumerGroup": "other"}).config_map != first
    assert objects(connectionRef={"name": "other"}).config_map != first


def test_only_a_signal_that_needs_a_job_is_told_that_jobs_are_off():
    jobs, before = ForecastReconciler(None, None, OFF, None), Finding("True", "CronJobInPlace", "")

    assert jobs.review(stored(), before)[:2] == ("False", "ForecastJobsOff")
    assert jobs.review(stored(forecast={"ownJob": True}), before) is None
    assert jobs.review(stored(forecast=None), before) is None


def test_a_new_leader_keeps_the_condition_until_it_has_looked_and_remembers_no_other_autoscaler():
    jobs, before = ForecastReconciler(None, None, ON, None), Finding("True", "CronJobInPlace", "")

    assert jobs.review(stored(), before) == before
    assert jobs.review(stored("plain", forecast=None), before) is None
    assert list(jobs._states) == [Key("shop", "orders")]
