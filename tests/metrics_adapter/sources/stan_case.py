from tests.metrics_adapter.sources.cases import PASSWORD, secret
from tests.metrics_adapter.sources.vendor_apis import HttpApi, VendorCase


class StanMonitoring(HttpApi):
    """The endpoint has no login of its own, so this is one behind a proxy."""

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {PASSWORD}":
            return 401, PASSWORD
        assert (request.path, request.query["subs"]) == ("/streaming/channelsz", "1")
        channel = self.data.get(request.query["channel"])
        return (200, channel) if channel else (404, "Channel not found")


class StanQueueGroup(VendorCase):
    source, stand_in = "stan", StanMonitoring

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "bearerToken": secret("password")}

    def query(self, last, stored, *members):
        """Each member is the last sequence that it was sent, and how many messages it has not acknowledged."""
        others = [
            {"queue_name": "d:other", "last_sent": last, "pending_count": 9},
            {"last_sent": last, "pending_count": 9},
        ]
        own = [{"queue_name": "d:g", "last_sent": sent, "pending_count": pending} for sent, pending in members]
        channel = self.api.put({"msgs": stored, "last_seq": last, "subscriptions": others + own})
        return {"channel": channel, "durableName": "d", "queueGroup": "g"}

    def filled(self, count):
        return self.query(100 + count, 50, (98, 0), (100, 0))
