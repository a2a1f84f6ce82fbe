import calendar
import time

from metrics_adapter.sources.huawei_cloudeye import signature
from tests.metrics_adapter.sources.cases import PASSWORD, secret
from tests.metrics_adapter.sources.vendor_apis import HttpApi, VendorCase


class CloudEye(HttpApi):
    """`data` holds each instance's values by their age in seconds. `signature` has a test of its own."""

    def answer(self, request):
        signed = calendar.timegm(time.strptime(request.headers["X-Sdk-Date"], "%Y%m%dT%H%M%SZ"))
        url = f"http://{request.headers['Host']}{request.path}"
        right = signature(request.method, url, request.body, "AK", PASSWORD, signed)
        if request.headers["Authorization"] != right["Authorization"] or abs(signed - time.time()) > 900:
            return 401, {"error_code": "APIGW.0301", "error_msg": PASSWORD}
        assert request.path == "/V1.0/project/batch-query-metric-data"
        asked = request.json
        (metric,) = asked["metrics"]
        if "." not in metric["namespace"] or asked["period"] not in (
            "1",
            "60",
            "300",
            "1200",
            "3600",
            "14400",
            "86400",
        ):
            return 400, {"details": {"code": "ces.0014"}}
        if (instance := metric["dimensions"][0]["value"]) == "throttled":
            return 429, {"error_code": "APIGW.0308"}
        points = [
            {"timestamp": asked["to"] - age * 1000, asked["filter"]: value}
            for age, value in self.data.get(instance, {}).items()
        ]
        return 200, {"metrics": [metric | {"datapoints": [it for it in points if it["timestamp"] >= asked["from"]]}]}


class CloudEyeMetric(VendorCase):
    source, stand_in = "huaweiCloudeye", CloudEye
    empty_gives = "EmptyResult"

    def connection(self, host, port):
        login = {"projectId": {"value": "project"}, "accessKey": {"value": "AK"}, "secretKey": secret("password")}
        return {"url": f"http://{host}:{port}", **login}

    def query(self, values):
        dimension = {"name": "lbaas_instance_id", "value": self.api.put(values)}
        return {"namespace": "SYS.ELB", "metricName": "mb_l7_qps", "dimensions": [dimension]}

    def filled(self, count):
        return self.query({400: 99, 100: count})

    def empty(self):
        return self.query({5000: 99})
