"""The latest point of a Cloud Eye metric."""

import hashlib
import hmac
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource, no_data, number, segment
from metrics_adapter.sources.steps import last_whole_step
from weir_core.endpoint import Endpoint
from weir_core.resources.access import HttpSystem
from weir_core.sources.huawei_cloudeye import CloudeyeDimension, HuaweiCloudeyeQuery, HuaweiCloudeyeSystem

DEFAULT_PERIOD = 300

_ALGORITHM = "SDK-HMAC-SHA256"
_FAILED = Failure("QueryFailed", "Cloud Eye refuses the query (HTTP 400); check the names, the period and projectId")


def signature(method: str, url: str, body: bytes, access_key: str, secret_key: str, now: float) -> dict[str, str]:
    """The headers that sign a request with no query."""
    parts, date = urlsplit(url), time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(now))
    names, signed = "host;x-sdk-date", f"host:{parts.netloc}\nx-sdk-date:{date}\n"
    request = "\n".join((method, f"{parts.path}/", "", signed, names, hashlib.sha256(body).hexdigest()))
    text = f"{_ALGORITHM}\n{date}\n{hashlib.sha256(request.encode()).hexdigest()}"
    digest = hmac.new(secret_key.encode(), text.encode(), hashlib.sha256).hexdigest()
    login = f"{_ALGORITHM} Access={access_key}, SignedHeaders={names}, Signature={digest}"
    return {"X-Sdk-Date": date, "Authorization": login}


class AccessKeySigner:
    def __init__(self, access_key: str, secret_key: str) -> None:
        self._keys = access_key, secret_key

    async def sign(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> dict[str, str]:
        return {**headers, **signature(method, url, body or b"", *self._keys, time.time())}

    def refused(self) -> None:
        """There is no token to renew."""

    async def close(self) -> None:
        """It holds no connection."""


def interpret(document: Any, query: HuaweiCloudeyeQuery, started: float, now: float) -> Result:
    period, statistic = query.period or DEFAULT_PERIOD, query.statistic.lower()
    found = [point for metric in document["metrics"] for point in metric.get("datapoints") or ()]
    points = sorted((point["timestamp"] / 1000 + period, number(point[statistic])) for point in found)
    if not points:
        return no_data(query.on_empty, started, "the metric has no point in the window, or does not exist")
    return last_whole_step(points, now, started) if statistic == "sum" else Sample(points[-1][1], started)


class HuaweiCloudeyeSource(RestSource[HuaweiCloudeyeQuery]):
    api = "Cloud Eye's API"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(HuaweiCloudeyeSystem)
        self._project, *keys = (
            endpoint.text(part).strip() for part in (system.project_id, system.access_key, system.secret_key)
        )
        super().__init__(endpoint, AccessKeySigner(*keys), HttpSystem(url=system.url, tls=system.tls))

    async def measure(self, query: HuaweiCloudeyeQuery, started: float, timeout: float) -> Result:
        now, period = time.time(), int(query.period or DEFAULT_PERIOD)
        dimensions = [each.to_json() for each in query.dimensions]
        body = {
            "metrics": [{"namespace": query.namespace, "metric_name": query.metric_name, "dimensions": dimensions}],
            "from": int(now - max(query.window or 0, 2 * period, DEFAULT_PERIOD)) * 1000,
            "to": int(now) * 1000,
            "period": str(period),
            "filter": query.statistic.lower(),
        }
        path, project = f"/V1.0/{segment(self._project)}/batch-query-metric-data", {"X-Project-Id": self._project}
        document = await self.ask(path, timeout, body=body, headers=project, refusals={400: _FAILED})
        return interpret(document, query, started, now)


class HuaweiCloudeyeDriver(Driver[HuaweiCloudeyeQuery]):
    trial_query = HuaweiCloudeyeQuery(
        namespace="SYS.ECS",
        metric_name="cpu_util",
        dimensions=(CloudeyeDimension(name="instance_id", value="weir-doctor"),),
        on_empty="Zero",
    )

    def open(self, endpoint: Endpoint) -> HuaweiCloudeyeSource:
        return HuaweiCloudeyeSource(endpoint)
