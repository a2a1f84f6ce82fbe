"""Counts jobs, by way of an owner's repositories and their unfinished runs."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.github_runner.app import AppTokens
from metrics_adapter.sources.rest import RestSource, segment
from weir_core.cache import LRUCache
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.http import Reply
from weir_core.net.large_replies import decode
from weir_core.sources.github_runner import GithubRunnerQuery, GithubSystem
from weir_core.tasks import in_batches

PAGE = 100
MAX_PAGES = 10
"""GitHub lists no more than 1,000 runs of a status."""
_AT_ONCE = 6
"""GitHub limits that too."""
_MAX_CACHED_ITEMS = 20_000
_UNFINISHED = ("queued", "in_progress")
_DEFAULT_LABELS = ("self-hosted", "linux", "x64")
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_UNCHANGED = Failure("NotModified", "the server says that a page is unchanged, which it has not sent before")
_MISSING = Failure("NotFound", "there is no such owner or repository, or the login may not see it; check ownerKind too")


class Job(NamedTuple):
    running: bool
    labels: frozenset[str]


class Page(NamedTuple):
    etag: str
    items: list[Any]
    full: bool


def _repositories(document: Any) -> list[str | None]:
    if not isinstance(document, list):
        raise TypeError
    return [None if each.get("archived") else each["name"] for each in document]


def _runs(document: Any) -> list[int]:
    return [int(run["id"]) for run in document["workflow_runs"]]


def _jobs(document: Any) -> list[Job | None]:
    return [
        Job(job["status"] == "in_progress", frozenset(map(str.lower, job["labels"])))
        if job["status"] in _UNFINISHED
        else None
        for job in document["jobs"]
    ]


def _takes(query: GithubRunnerQuery, job: Job) -> bool:
    own = {*map(str.lower, query.labels), *(_DEFAULT_LABELS if query.default_labels else ())}
    return job.labels <= own if job.labels else query.unlabeled_jobs


class GithubRunnerSource(RestSource[GithubRunnerQuery]):
    api = "GitHub's REST API"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(GithubSystem)
        super().__init__(endpoint, AppTokens(endpoint, system, system.app) if system.app else None)
        self._pages: LRUCache[str, Page] = LRUCache(_MAX_CACHED_ITEMS, lambda page: 1 + len(page.items))

    def pause_after(self, reply: Reply, now: float) -> float:
        reset = reply.headers.get("X-RateLimit-Reset", "") if reply.headers.get("X-RateLimit-Remaining") == "0" else ""
        secondary = reply.status == 429 or (reply.status == 403 and b"secondary rate limit" in reply.body)
        asked = super().pause_after(reply, now) or 60.0 * secondary
        return max(float(reset) - now, 1.0) if reset.isdecimal() else asked

    async def _page(self, path: str, shorten: Callable[[Any], list[Any]], timeout: float) -> Page:
        """An answer of "not modified" does not count against the quota."""
        known = self._pages.get(path)
        headers = _HEADERS | ({"If-None-Match": known.etag} if known else {})
        try:
            reply = await self.request(path, timeout, headers=headers, refusals={304: _UNCHANGED, 404: _MISSING})
        except TransientError as error:
            if known and error.reason == _UNCHANGED.reason:
                return known
            raise
        items = await decode(len(reply.body), lambda: shorten(reply.json(number=str)))
        page = Page(reply.headers.get("ETag", ""), [item for item in items if item], len(items) >= PAGE)
        if page.etag:
            self._pages[path] = page
        return page

    async def measure(self, query: GithubRunnerQuery, started: float, timeout: float) -> Result:
        cut_short = False

        async def listed(path: str, shorten: Callable[[Any], list[Any]], *, may_be_gone: bool) -> list[Any]:
            nonlocal cut_short
            items = []
            for count in range(1, MAX_PAGES + 1):
                try:
                    page = await self._page(f"{path}per_page={PAGE}&page={count}", shorten, timeout)
                except TransientError as error:
                    if may_be_gone and error.reason == _MISSING.reason:
                        return []
                    raise
                items += page.items
                if not page.full:
                    return items
            cut_short = True
            return items

        owner, kind = segment(query.owner), "users" if query.owner_kind == "User" else "orgs"
        names = query.repositories or await listed(f"/{kind}/{owner}/repos?", _repositories, may_be_gone=False)
        if not names:
            return Failure("NotFound", "the login sees no repository of this owner; check its rights, or name them")
        bases = [f"/repos/{owner}/{segment(name)}/actions/runs" for name in dict.fromkeys(names)]
        runs: dict[str, None] = {}  # a run that starts between the two lists is in both
        for status in _UNFINISHED:
            lister = partial(listed, shorten=_runs, may_be_gone=not query.repositories)
            found = await in_batches(lister, [f"{base}?status={status}&" for base in bases], _AT_ONCE)
            runs |= {f"{base}/{run}/jobs?": None for base, ids in zip(bases, found, strict=True) for run in ids}
        lists = await in_batches(partial(listed, shorten=_jobs, may_be_gone=True), list(runs), _AT_ONCE)
        jobs = [job for each in lists for job in each if _takes(query, job)]
        return Sample(float(len(jobs)), started, in_flight=float(sum(job.running for job in jobs)), at_least=cut_short)


class GithubRunnerDriver(Driver[GithubRunnerQuery]):
    trial_query = GithubRunnerQuery(owner="weir-doctor", repositories=("weir-doctor",))
    harmless_in_trial = ("NotFound",)

    def open(self, endpoint: Endpoint) -> GithubRunnerSource:
        return GithubRunnerSource(endpoint)
