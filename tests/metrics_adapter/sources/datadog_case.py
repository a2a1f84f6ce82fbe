import re

from tests.metrics_adapter.sources.cases import PASSWORD, secret
from tests.metrics_adapter.sources.vendor_apis import HttpApi, VendorCase

_AGENT = r"/apis/external.metrics.k8s.io/v1beta1/namespaces/shop/datadogmetric@shop:(\w+)"


class DatadogApi(HttpApi):
    """`data` holds series, each a list of values 20 s apart, of which the last is of the step that has not ended."""

    def answer(self, request):
        if (request.headers["DD-API-KEY"], request.headers["DD-APPLICATION-KEY"]) != (PASSWORD, PASSWORD):
            return 403, {"errors": ["Forbidden"]}
        assert request.path == "/api/v1/query"
        if not (metric := re.match(r"\w+:([\w.]+)\{.*\}", request.query["query"])):
            return 200, {"status": "error", "error": f"Error parsing query: {PASSWORD}"}
        if metric[1] == "throttled":
            return 429, {"errors": ["Rate limit"]}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 900}
        newest = int(request.query["to"]) - 5
        series = [
            {"pointlist": [[(newest - 20 * age) * 1000.0, value] for age, value in enumerate(values[::-1])][::-1]}
            for values in self.data.get(metric[1], ())
        ]
        return (
            200,
            {"status": "ok", "res_type": "time_series", "series": series},
            {"X-RateLimit-Remaining": 99, "X-RateLimit-Reset": 900},
        )


class ClusterAgentApi(HttpApi):
    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {PASSWORD}":
            return 401, {"kind": "Status"}
        if not (found := re.fullmatch(_AGENT, request.path)):
            return 403, {"kind": "Status"}
        if found[1] not in self.data:
            return 422, {"kind": "Status", "message": "DatadogMetric is invalid"}
        return 200, {"kind": "ExternalMetricValueList", "items": [{"value": f"{self.data[found[1]] * 1000}m"}]}


class DatadogMetricQuery(VendorCase):
    source, stand_in = "datadog", DatadogApi
    empty_gives = "EmptyResult"

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "apiKey": secret("password"), "appKey": secret("password")}

    def query(self, *series, suffix=""):
        return {"query": f"sum:{self.api.put(series)}{{env:shop}}{suffix}"}

    def filled(self, count):
        return self.query([99, count, None])

    def empty(self):
        return self.query()


class DatadogClusterAgent(VendorCase):
    source, stand_in = "datadog", ClusterAgentApi
    empty_gives = "EmptyResult"

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "bearerToken": secret("password")}

    def filled(self, count):
        return {"datadogMetric": f"shop/{self.api.put(count)}"}

    def empty(self):
        return {"datadogMetric": "shop/none"}
