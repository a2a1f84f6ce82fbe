"""The external scaler protocol. Importing it loads gRPC, which is slow."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any, NamedTuple

from metrics_adapter.sources.grpc.channel import Channel, message_classes

_MESSAGES = {
    "Entry": {"key": "string", "value": "string"},
    "ScaledObjectRef": {"name": "string", "namespace": "string", "scalerMetadata": "Entry[]"},
    "IsActiveResponse": {"result": "bool"},
    "MetricSpec": {"metricName": "string", "targetSize": "int64", "targetSizeFloat": "double"},
    "GetMetricSpecResponse": {"metricSpecs": "MetricSpec[]"},
    "GetMetricsRequest": {"scaledObjectRef": "ScaledObjectRef", "metricName": "string"},
    "MetricValue": {"metricName": "string", "metricValue": "int64", "metricValueFloat": "double"},
    "GetMetricsResponse": {"metricValues": "MetricValue[]"},
}
_CLASSES = message_classes(_MESSAGES)


class Subject(NamedTuple):
    """What a plug-in is asked about."""

    name: str
    namespace: str
    metadata: Mapping[str, str]

    def message(self) -> Any:
        entries = [{"key": key, "value": value} for key, value in self.metadata.items()]
        return _CLASSES["ScaledObjectRef"](name=self.name, namespace=self.namespace, scalerMetadata=entries)


class Plugin(Channel):
    service, messages = "externalscaler.ExternalScaler", _CLASSES
    server, other_failure = "the plug-in", "PluginFailed"

    async def targets(self, subject: Subject, timeout: float) -> dict[str, float]:
        specs = (await self.call("GetMetricSpec", subject.message(), timeout)).metricSpecs
        return {spec.metricName: spec.targetSizeFloat or float(spec.targetSize) for spec in specs}

    async def values(self, subject: Subject, metric: str, timeout: float) -> list[float]:
        request = _CLASSES["GetMetricsRequest"](scaledObjectRef=subject.message(), metricName=metric)
        values = (await self.call("GetMetrics", request, timeout)).metricValues
        return [value.metricValueFloat or float(value.metricValue) for value in values]

    async def is_active(self, subject: Subject, timeout: float) -> bool:
        return bool((await self.call("IsActive", subject.message(), timeout)).result)

    async def pushes(self, subject: Subject, lifetime: float) -> AsyncGenerator[bool, None]:
        """Ends when the plug-in ends the stream, or after `lifetime`."""
        async with aclosing(self.stream("StreamIsActive", subject.message(), "IsActiveResponse", lifetime)) as answers:
            async for answer in answers:
                yield bool(answer.result)
