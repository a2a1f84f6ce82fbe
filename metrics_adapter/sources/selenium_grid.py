"""The queued and running sessions of Selenium Grid that belong to one kind of node."""

import re
from collections.abc import Collection
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource
from weir_core.endpoint import Endpoint
from weir_core.net.http import Reply
from weir_core.net.large_replies import decode
from weir_core.sources.json_text import json_object
from weir_core.sources.selenium_grid import SeleniumGridQuery

# The queue comes first, so that a request which gets its slot meanwhile is counted twice rather than not at all.
_QUESTION = "{ sessionsInfo { sessionQueueRequests } nodesInfo { nodes { sessions { slot { stereotype } } } } }"
_DOWNLOADS = "se:downloadsEnabled"
_NOT_MATCHED = ("goog:", "moz:", "ms:", "se:")
"""The Grid gives a session to a node whatever these capabilities are."""
_PLATFORMS = {
    "any": "",
    "mac": "darwin|macos|(mac )?os x",
    "a version of mac": "(os x|macos) [0-9.]+|snow leopard|mountain lion|mavericks|yosemite|el capitan|(high )?sierra"
    "|mojave|catalina|big sur|monterey|ventura|sonoma|sequoia",
    "a version of windows": "xp|win(nt|[0-9.]+)|windows[ _].+",
    "a kind of unix": "linux|bsd|solaris",
    "android": "dalvik",
}


def _platform(name: str) -> str:
    """Equal for the platforms whose sessions go to the same nodes."""
    return next((group for group, names in _PLATFORMS.items() if re.fullmatch(names, name.lower())), name.lower())


def _count(texts: list[str], query: SeleniumGridQuery, browsers: Collection[str]) -> int:
    """Of requests or of slots' stereotypes, each in JSON."""
    own = json_object(query.capabilities)
    downloads = query.managed_downloads or own.get(_DOWNLOADS) is True
    needed = {key: value for key, value in own.items() if not key.startswith(_NOT_MATCHED)}

    def belongs(found: Any) -> bool:
        browser, version, platform = (
            str(found.get(key) or "") for key in ("browserName", "browserVersion", "platformName")
        )
        return (
            browser.lower() in browsers
            and (query.browser_version.startswith(version) if version else not query.browser_version)
            and _platform(platform) == _platform(query.platform_name)
            and (downloads or found.get(_DOWNLOADS) is not True)
            and all(key in found and found[key] == value for key, value in needed.items())
        )

    return sum(belongs(Reply(200, text.encode()).json()) for text in texts)


def interpret(answer: Any, query: SeleniumGridQuery, started: float) -> Result:
    if answer.get("errors"):
        return Failure("UpstreamError", "the Grid cannot list its queue or its nodes; check its log")
    data, browser = answer["data"], query.browser_name.lower()
    queued = _count(data["sessionsInfo"]["sessionQueueRequests"], query, {browser})
    slots = [session["slot"]["stereotype"] for node in data["nodesInfo"]["nodes"] for session in node["sessions"]]
    running = _count(slots, query, {browser, query.session_browser_name.lower() or browser})
    return Sample(queued + running, started, in_flight=running)


class SeleniumGridSource(RestSource[SeleniumGridQuery]):
    api = "Selenium Grid's GraphQL endpoint"

    async def measure(self, query: SeleniumGridQuery, started: float, timeout: float) -> Result:
        missing = Failure("BadResponse", "the server has nothing at this URL (HTTP 404); it must end in /graphql")
        reply = await self.request("", timeout, body={"query": _QUESTION}, refusals={404: missing})
        return await decode(2 * len(reply.body), lambda: interpret(reply.json(), query, started))


class SeleniumGridDriver(Driver[SeleniumGridQuery]):
    trial_query = SeleniumGridQuery()

    def open(self, endpoint: Endpoint) -> SeleniumGridSource:
        return SeleniumGridSource(endpoint)
