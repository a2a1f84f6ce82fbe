"""One number in the answer to a search of Elasticsearch or OpenSearch."""

import base64
import re
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.fallback import FallbackSource
from metrics_adapter.sources.rest import RestSource, no_data, number, segment
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.locations import locate, parse_path
from weir_core.sources.elasticsearch import ElasticsearchQuery, ElasticsearchSystem
from weir_core.sources.json_text import json_object

_REFUSALS = {
    400: Failure("QueryFailed", "the server refuses the search (HTTP 400); try it by hand"),
    404: Failure("NotFound", "an index or the template is not there (HTTP 404); create it, or mend its name"),
}


def cloud_url(cloud_id: str) -> str:
    """From NAME:BASE64, in which that is DOMAIN[:PORT]$ELASTICSEARCH[:PORT]$KIBANA. Raises WaitingError."""
    try:
        text = base64.b64decode(cloud_id.strip().rpartition(":")[2] + "==").decode()
    except ValueError:
        text = ""
    if not (found := re.match(r"([-\w.]+)(:[0-9]+)?\$([-\w]+)(:[0-9]+)?(\$|$)", text, re.ASCII)):
        raise WaitingError("InvalidConnection", "cloudId is not an Elastic Cloud ID")
    return f"https://{found[3]}.{found[1]}{found[4] or found[2] or ''}"


def _is_partial(answer: Any) -> bool:
    shards, clusters = answer["_shards"], answer.get("_clusters", {})
    lost = shards["failed"] or shards["successful"] < shards["total"]  # one that is unassigned has not failed
    return bool(answer["timed_out"] or lost or any(clusters.get(state) for state in ("skipped", "partial", "failed")))


def interpret(answer: Any, query: ElasticsearchQuery, started: float) -> Result:
    if _is_partial(answer):
        return Failure("PartialResponse", "the search timed out, or some shards did not answer; check the cluster")
    if not answer["_shards"]["total"]:
        return no_data(query.on_empty, started, "no open index matches indexes", "NotFound")
    path = parse_path(query.value_location)
    if (found := locate(answer, path)) is None:
        return no_data(query.on_empty, started, "the answer has nothing at valueLocation")
    capped = path == ("hits", "total", "value") and answer["hits"]["total"]["relation"] == "gte"
    try:
        return Sample(number(found), started, at_least=capped or bool(answer.get("terminated_early")))
    except (TypeError, ValueError):
        return Failure("NotANumber", "what the answer has at valueLocation is not a number")


class SearchSource(RestSource[ElasticsearchQuery]):
    api = "a search of Elasticsearch or OpenSearch"

    def __init__(self, endpoint: Endpoint) -> None:
        key = (endpoint.optional_text(endpoint.system(ElasticsearchSystem).api_key) or "").strip()
        self._login = {"Authorization": f"ApiKey {key}"} if key else {}
        super().__init__(endpoint)

    async def measure(self, query: ElasticsearchQuery, started: float, timeout: float) -> Result:
        path = f"/{','.join(map(segment, query.indexes))}/_search"
        if query.query:
            body = json_object(query.query)
        else:
            path, body = f"{path}/template", {"id": query.template, "params": json_object(query.parameters or "{}")}
        # The documents may be large, and are seldom wanted.
        asked = {} if parse_path(query.value_location)[:2] == ("hits", "hits") else {"filter_path": "-hits.hits"}
        answer = await self.ask(path, timeout, body=body, parameters=asked, headers=self._login, refusals=_REFUSALS)
        return interpret(answer, query, started)


class ElasticsearchDriver(Driver[ElasticsearchQuery]):
    trial_query = ElasticsearchQuery(indexes=("weir-doctor*",), query="{}", on_empty="Zero")

    def open(self, endpoint: Endpoint) -> FallbackSource[ElasticsearchQuery]:
        cloud_id = endpoint.optional_text(endpoint.system(ElasticsearchSystem).cloud_id)
        return FallbackSource(endpoint, SearchSource, url="" if cloud_id is None else cloud_url(cloud_id))
