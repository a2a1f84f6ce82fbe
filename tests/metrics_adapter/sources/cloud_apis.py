"""Stand-ins for the HTTP APIs of Azure and Google, with the shapes that the vendors' SDKs for Python read.

Azure DevOps' `jobrequests` follows the replies that KEDA reads. A name `busy` is throttled.
"""

import base64
import hmac
import re
import time
from urllib.parse import parse_qsl, quote_plus, urlsplit

from aiohttp import web

from tests.metrics_adapter.sources.cases import CANARY, PASSWORD
from tests.support.clouds import GOOGLE, PROJECT, Clouds, error
from weir_core.duration import format_time, parse_time

_ATOM = 'xmlns="http://www.w3.org/2005/Atom"'
_CONNECT = 'xmlns="http://schemas.microsoft.com/netservices/2010/10/servicebus/connect"'
_COUNTS = 'xmlns:d2p1="http://schemas.microsoft.com/netservices/2011/06/servicebus"'
_POOLS = "/shop/_apis/distributedtask/pools"


def _throttled():
    return error(429, "TooManyRequests", **{"Retry-After": "600"})


def _entry(name, kind, count):
    details = f"<d2p1:ActiveMessageCount>{count}</d2p1:ActiveMessageCount>"
    details += "<d2p1:DeadLetterMessageCount>40</d2p1:DeadLetterMessageCount>"
    details += "<d2p1:ScheduledMessageCount>50</d2p1:ScheduledMessageCount>"
    inner = f"<MessageCount>{count + 90}</MessageCount><CountDetails {_COUNTS}>{details}</CountDetails>"
    content = f'<content type="application/xml"><{kind}Description {_CONNECT}>{inner}</{kind}Description></content>'
    return f'<entry {_ATOM}><title type="text">{name}</title>{content}</entry>'


def _atom(text):
    return web.Response(text=text, content_type="application/atom+xml")


def _feed(entries=()):
    return _atom(f'<feed {_ATOM}><title type="text">Publicly Listed Services</title>{"".join(entries)}</feed>')


class CloudApis(Clouds):
    def __init__(self):
        super().__init__()
        self.queues, self.topics = {}, {}
        """Active messages by name; a topic has them by subscription."""
        self.metrics = {}
        """By name, the series. Each is a function of how many seconds ago a minute ended."""
        self.logs = {"print 0": self.table([0])}
        self.pools = []
        """The name and the jobs of each. Its id is its place, from 1."""
        self.series = {}
        """By the end of a metric's type and the resource's id, a function from the parameters to the pages."""

    @staticmethod
    def table(*rows, kind="long"):
        return {"tables": [{"name": "PrimaryResult", "columns": [{"name": "n", "type": kind}], "rows": rows}]}

    def routes(self):
        return [
            *super().routes(),
            web.get("/subscriptions/{resource:.*}/providers/Microsoft.Insights/metrics", self._monitor),
            web.post("/v1/workspaces/{workspace}/query", self._log_analytics),
            web.get(_POOLS + "{rest:.*}", self._pipelines),
            web.get("/v3/projects/{project}/timeSeries", self._time_series),
        ]

    def service_bus(self):
        return [web.get("/{path:.*}", self._service_bus)]

    def _is_signed(self, request):
        scheme, _, token = request.headers["Authorization"].partition(" ")
        if scheme != "SharedAccessSignature":
            return self.audience(request) == "https://servicebus.azure.net/"
        sas = dict(parse_qsl(token))
        expected = hmac.digest(PASSWORD.encode(), f"{quote_plus(sas['sr'])}\n{sas['se']}".encode(), "sha256")
        live = int(sas["se"]) > time.time() and request.raw_path.startswith(urlsplit(sas["sr"]).path)
        return live and sas["skn"] == "manage" and base64.b64decode(sas["sig"]) == expected

    async def _service_bus(self, request):
        if not self._is_signed(request):
            return web.Response(status=401, text=f"<Error><Code>401</Code><Detail>{CANARY}</Detail></Error>")
        path = request.match_info["path"]
        topic, of_topic, name = (part.strip("/") for part in path.partition("/subscriptions"))
        if path == "busy":
            return _throttled()
        if of_topic and (topic not in self.topics or (name and name not in self.topics[topic])):
            return web.Response(status=404)
        kind, counts = ("Subscription", self.topics[topic]) if of_topic else ("Queue", self.queues)
        if path == "$Resources/queues" or (of_topic and not name):
            skip, top = int(request.query["$skip"]), min(int(request.query["$top"]), 100)
            return _feed(_entry(each, kind, counts[each]) for each in sorted(counts)[skip : skip + top])
        if (name := name or path) in counts:
            return _atom(_entry(name, kind, counts[name]))
        return _atom(_entry(name, "Topic", 0)) if name in self.topics else _feed()

    async def _monitor(self, request):
        if self.audience(request) != f"http://{request.host}":
            return error(401, "InvalidAuthenticationTokenAudience")
        if not request.match_info["resource"].endswith("/orders"):
            return error(404, "ResourceNotFound")
        name, field = request.query["metricnames"], request.query["aggregation"].lower()
        if name not in self.metrics:
            return _throttled() if name == "busy" else error(400, "BadRequest")
        start, end = (int(parse_time(each)) for each in request.query["timespan"].split("/"))

        def data(value_at):
            values = {at: value_at(time.time() - at - 60) for at in range(start, end, 60)}
            return [{"timeStamp": format_time(at)} | ({} if it is None else {field: it}) for at, it in values.items()]

        series = [{"metadatavalues": [], "data": data(each)} for each in self.metrics[name]]
        code = "ServerError" if name == "partial" else "Success"
        metric = {"id": name, "type": "Microsoft.Insights/metrics", "name": {"value": name}, "unit": "Count"}
        value = [metric | {"timeseries": series, "errorCode": code}]
        return web.json_response({"timespan": request.query["timespan"], "interval": "PT1M", "value": value})

    async def _log_analytics(self, request):
        if self.audience(request) != f"http://{request.host}":
            return error(403, "InvalidTokenError")
        if request.match_info["workspace"] != "shop":
            return error(404, "WorkspaceNotFoundError")
        if (query := (await request.json())["query"]) not in self.logs:
            return _throttled() if query == "busy" else error(400, "BadArgumentError")
        return web.json_response(self.logs[query])

    async def _pipelines(self, request):
        basic = "Basic " + base64.b64encode(f":{PASSWORD}".encode()).decode()
        if (
            request.headers["Authorization"] != basic
            and self.audience(request) != "499b84ac-1321-427f-aa17-267ca6975798"
        ):
            return web.Response(status=203, text=f"<html>{CANARY}</html>")
        pools = [{"id": number, "name": name} for number, (name, _) in enumerate(self.pools, 1)]
        _, *steps = request.match_info["rest"].split("/")
        if not steps:
            named = [pool for pool in pools if pool["name"] == request.query["poolName"]]
            return web.json_response({"count": len(named), "value": named})
        if int(steps[0]) > len(pools):
            return error(404, "TaskAgentPoolNotFoundException")
        if len(steps) == 1:
            return web.json_response(pools[int(steps[0]) - 1])
        name, jobs = self.pools[int(steps[0]) - 1]
        return web.json_response(
            {"count": len(jobs), "value": jobs}, headers={"Retry-After": "600"} if name == "busy" else {}
        )

    async def _time_series(self, request):
        if self.audience(request) != GOOGLE:
            return error(401, "UNAUTHENTICATED")
        if request.match_info["project"] != PROJECT:
            return error(403, "PERMISSION_DENIED")
        terms = dict(re.findall(r'([\w.]+) = "([^"]*)"', request.query["filter"]))
        _, kind, metric = terms["metric.type"].split("/", 2)
        assert terms["resource.labels.project_id"] == PROJECT
        if (name := terms[f"resource.labels.{kind}_id"]) == "busy":
            return _throttled()
        pages = self.series.get((metric, name), lambda _: [{}])(request.query)
        page = int(request.query.get("pageToken", 0))
        return web.json_response(pages[page] | ({"nextPageToken": str(page + 1)} if page + 1 < len(pages) else {}))


def series(*values, **labels):
    """One time series of Cloud Monitoring, newest first. A whole number stands for an INT64, which is text in JSON."""
    points = [
        {
            "interval": {"endTime": format_time(1.7e9 - 60 * age)},
            "value": it if isinstance(it, dict) else {"int64Value": str(it)},
        }
        for age, it in enumerate(values)
    ]
    return {"metric": {"labels": labels}, "resource": {"type": "pubsub_subscription"}, "points": points}
