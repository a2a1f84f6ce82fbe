import re

from tests.metrics_adapter.sources.cases import PASSWORD, secret
from tests.metrics_adapter.sources.vendor_apis import HttpApi, VendorCase


class NerdGraph(HttpApi):
    """`data` holds the results for each type of event, or the class of an error."""

    def answer(self, request):
        assert (request.method, request.path) == ("POST", "/graphql")
        if request.headers["API-Key"] != PASSWORD:
            return 200, {"errors": [{"message": PASSWORD, "extensions": {"error_code": "BAD_API_KEY"}}]}
        names = re.search(r"account\(id: \$(\w+)\) \{ nrql\(query: \$(\w+)\)", request.json["query"]).groups()
        account, nrql = map(request.json["variables"].get, names)
        events = re.search(r"FROM (\w+)", nrql)
        results = self.data.get(events[1], [{"count": 0}]) if events and account == 1234 else "INVALID_INPUT"
        if isinstance(results, str):
            errors = [{"message": PASSWORD, "extensions": {"errorClass": results}}]
            return 200, {"data": {"actor": {"account": {"nrql": None}}}, "errors": errors}
        return 200, {"data": {"actor": {"account": {"nrql": {"results": results}}}}}


class Nrql(VendorCase):
    source, stand_in = "newRelic", NerdGraph
    empty_gives = "EmptyResult"

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "account": {"value": "1234"}, "apiKey": secret("password")}

    def query(self, results):
        return {"query": f'SELECT latest(waiting) FROM {self.api.put(results)} WHERE app = "a"'}

    def filled(self, count):
        return self.query([{"latest.waiting": count}])

    def empty(self):
        return self.query([{"latest.waiting": None}])
