"""KEDA's `metrics-api` trigger."""

import re
from dataclasses import replace
from urllib.parse import unquote_plus, urlsplit

from weir_core.locations import escape_key, parse_path, parse_series
from weir_core.sources.http import climbs
from weir_core.sources.keda.logins import http_system
from weir_core.sources.keda.trigger import METADATA_AUTH, Json, Mapped, Remark, Trigger

_FORMATS = {"json": "JSON", "yaml": "YAML", "prometheus": "Prometheus"}
_SECRET_PARAMETER = re.compile(r"(?i)key|token|secret|pass|pwd|auth|sig|credential|jwt|session|^code$")


def map_trigger(trigger: Trigger) -> Mapped:
    if trigger.flag("aggregateFromKubeServiceEndpoints"):
        why = "Weir asks one URL, not each pod behind it; have Prometheus scrape the pods, and query that"
        trigger.refuse("aggregateFromKubeServiceEndpoints", why)
    trigger.drop("aggregationType", why="only one URL is asked")
    trigger.drop("timeout", why="a read may take the Connection's refreshInterval, and at least 5s")
    path, parameters = _split_url(trigger)
    query = {"path": path or None, **_location(trigger)}
    modes = trigger.items("authModes", "authMode", order=METADATA_AUTH)
    in_query = "apiKey" in modes and trigger.text("method", order=METADATA_AUTH) == "query"
    if in_query:
        _rewrite(trigger, "method", "header")
    system = http_system(trigger, "url")
    if in_query:
        name = trigger.text("keyParamName", order=METADATA_AUTH, default="api_key")
        parameters.append(system["headers"].pop() | {"name": name})
    system |= {"headers": system["headers"] or None, "queryParameters": parameters or None}
    return Mapped("http", system, query, trigger.threshold("targetValue"), trigger.number("activationTargetValue"))


def _rewrite(trigger: Trigger, key: str, text: str) -> None:
    """Leave `http_system` only the part of a setting that it can carry over."""
    given = trigger.find(key, order=METADATA_AUTH)
    assert given is not None
    trigger.metadata = {**trigger.metadata, key: replace(given, text=text)}


def _split_url(trigger: Trigger) -> tuple[str, list[Json]]:
    """The origin goes to the Connection, with the parameters that look secret. The rest is the signal's path."""
    text, given = trigger.required("url"), trigger.find("url")
    assert given is not None
    try:
        url = urlsplit(text)
    except ValueError:
        trigger.refuse("url", "is not a URL")
    if url.scheme not in ("http", "https") or climbs(url.path):
        trigger.refuse("url", "must be an http or https URL with no .. in its path")
    if "@" in url.path + url.query + url.fragment and not re.fullmatch(r"(.*@)?(\[.*\]|[^:]*)(:[0-9]+)?", url.netloc):
        trigger.refuse("url", "is not a URL; percent-encode the password in it")
    plain, secret = [], []
    for pair in filter(None, url.query.split("&")):
        name, equals, _ = map(unquote_plus, pair.partition("="))
        if equals and _SECRET_PARAMETER.search(name):
            secret.append({"name": name, **trigger.conceal(name, given, f"the parameter {name}")})
        else:
            plain.append(pair)
    _rewrite(trigger, "url", f"{url.scheme}://{url.netloc}")
    return (url.path + "?" * bool(plain) + "&".join(plain)).replace(" ", "%20"), secret


def _location(trigger: Trigger) -> Json:
    if trigger.text("format") == "xml":
        trigger.refuse("format", "Weir reads JSON, YAML and Prometheus text, not XML")
    kind, location = trigger.choice("format", among=tuple(_FORMATS)), trigger.required("valueLocation")
    if kind == "yaml":  # there KEDA knows only dots
        location = ".".join(map(escape_key, location.split(".")))
    try:
        (parse_series if kind == "prometheus" else parse_path)(location)
    except ValueError as error:
        trigger.refuse("valueLocation", str(error))
    if kind == "prometheus":
        note = "valueLocation must match one series: of several, KEDA takes the first, and Weir reports an error"
        trigger.remarks.append(Remark(None, note, False))
    return {"format": None if kind == "json" else _FORMATS[kind], "valueLocation": location}
