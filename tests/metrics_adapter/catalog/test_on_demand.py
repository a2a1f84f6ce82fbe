from types import SimpleNamespace

import pytest

from metrics_adapter.catalog import on_demand
from metrics_adapter.status import StatusError
from weir_core.selectors import parse_selector


def request(text):
    return on_demand.parse_request(parse_selector(text))


@pytest.mark.parametrize(
    ("text", "kind", "topics"),
    [
        ("connection=main,group=orders", "Connection", None),
        ("clusterConnection=main,group=orders,topic=a", "ClusterConnection", ("a",)),
        ("topic in (b,a),group in (orders),connection==main", "Connection", ("a", "b")),
        ("connection=main,group=orders,topic!=retries", "Connection", None),
    ],
)
def test_a_selector_names_a_connection_a_group_and_perhaps_topics(text, kind, topics):
    ref, query = request(text)
    assert (ref.kind, ref.name, query.consumer_group, query.topics) == (kind, "main", "orders", topics)


@pytest.mark.parametrize(
    "text",
    [
        *("", "group=g", "connection=c", "connection=c,clusterConnection=c,group=g", "connection=C_1,group=g"),
        *(f"connection=c,{rest}" for rest in ("group", "group=", "group!=g", "group in (a,b)", "group=a,group=b")),
        *("connection=c,group=g,topics=a", "connection=c,group=g,topic="),
    ],
)
def test_any_other_selector_is_a_bad_request_that_shows_the_usage(text):
    with pytest.raises(StatusError, match="labelSelector=connection=NAME,group=GROUP") as caught:
        request(text)
    assert caught.value.code == 400


def test_a_namespace_past_its_limit_keeps_what_it_has_and_disturbs_no_other(monkeypatch):
    monkeypatch.setattr(on_demand, "MAX_PER_NAMESPACE", 1)
    endpoint = SimpleNamespace(identity="main", refresh_interval=2)
    lag = on_demand.OnDemandLag(
        SimpleNamespace(resolve=lambda *_: endpoint), SimpleNamespace(acquire=lambda *_: object())
    )
    first = lag.running("shop", *request("connection=c,group=a"))
    with pytest.raises(StatusError) as caught:
        lag.running("shop", *request("connection=c,group=b"))
    assert caught.value.code == 429
    assert lag.running("shop", *request("connection=c,group=a")) is first
    assert lag.running("bank", *request("connection=c,group=b")) is not first
