"""What an earlier release stored opens whole in Weir's models."""

import pytest

from tests.support.stored import STORED, leaves
from weir_core import forecasts
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.base import Model
from weir_core.resources.connection import ClusterConnectionSpec, ConnectionSpec
from weir_core.resources.fleet import FleetAutoscalerSpec, FleetAutoscalerStatus
from weir_core.resources.job_scaler import JobScalerSpec, JobScalerStatus
from weir_core.resources.signal import MetricSpec
from weir_core.resources.status import AutoscalerStatus, ScaleProxySpec, ScaleProxyStatus

MODELS = {
    "Autoscaler": (AutoscalerSpec, AutoscalerStatus),
    "ClusterConnection": (ClusterConnectionSpec, Model),
    "Connection": (ConnectionSpec, Model),
    "FleetAutoscaler": (FleetAutoscalerSpec, FleetAutoscalerStatus),
    "JobScaler": (JobScalerSpec, JobScalerStatus),
    "Metric": (MetricSpec, Model),
    "ScaleProxy": (ScaleProxySpec, ScaleProxyStatus),
}


def of_kind(kind):
    found = [each for each in STORED if each["kind"] == kind]
    assert found
    return found


@pytest.mark.parametrize("kind", MODELS)
def test_a_stored_resource_keeps_every_field_and_its_status(kind):
    spec, status = MODELS[kind]
    for stored in of_kind(kind):
        spec.parse(stored["spec"])  # which refuses a field that it does not know
        written = leaves(stored.get("status", {}))
        assert written.items() <= leaves(status.parse_status(stored.get("status")).to_json()).items()


def test_a_stored_forecast_opens():
    for stored in of_kind("ConfigMap"):
        assert forecasts.parse(stored["data"][forecasts.DATA_KEY]).values
