import re

from tests.metrics_adapter.sources.cases import PASSWORD, secret
from tests.metrics_adapter.sources.vendor_apis import HttpApi, VendorCase


class LokiApi(HttpApi):
    """Loki with tenants, behind a proxy that asks for a token. `data` holds the values of each job's series."""

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {PASSWORD}" or request.headers["X-Scope-OrgID"] != "shop":
            return 401, "no org id"
        assert request.path == "/loki/api/v1/query"
        if not (job := re.search(r'\(\{job="([-\w]+)"\}.*\[\w+\]\)', request.query["query"])):
            return 400, f"log queries are not supported as an instant query type {PASSWORD}"
        result = [
            {"metric": {"pod": str(at)}, "value": [1.5, str(it)]} for at, it in enumerate(self.data.get(job[1], ()))
        ]
        return 200, {"status": "success", "data": {"resultType": "vector", "result": result, "stats": {}}}


class LogQl(VendorCase):
    source, stand_in = "loki", LokiApi
    empty_gives = "EmptyResult"

    def connection(self, host, port):
        tenant = {"name": "X-Scope-OrgID", "value": "shop"}
        return {"url": f"http://{host}:{port}", "bearerToken": secret("password"), "headers": [tenant]}

    def filled(self, count):
        return {"query": f'rate({{job="{self.api.put([1, count - 1] if count else [])}"}} |= "a&b" [1m])'}
