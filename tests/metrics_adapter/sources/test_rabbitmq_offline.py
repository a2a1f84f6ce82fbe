import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_adapter.sources.rabbitmq.address import read_address
from metrics_adapter.sources.rabbitmq.measures import measure
from tests.metrics_adapter.sources.cases import endpoint, secret
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.errors import WeirError
from weir_core.sources.rabbitmq import RabbitQuery


def address(url):
    return read_address(endpoint("rabbitmq", {"urlFrom": secret("url")}, {"url": url}))


@pytest.mark.parametrize(
    ("url", "base", "vhost"),
    [
        ("amqp://h", "amqp://h:5672", "/"),
        ("amqps://h//", "amqps://h:5671", "/"),
        ("amqp://h/a/b", "amqp://h:5672", "a/b"),
        ("http://[::1]:15672/%2F", "http://[::1]:15672", "/"),
        ("https://h/proxy/shop", "https://h:443/proxy", "shop"),
        ("https://h/proxy//", "https://h:443/proxy", "/"),
    ],
)
def test_urls(url, base, vhost):
    assert (address(url).base_url, address(url).vhost) == (base, vhost)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("a1:/@?#%[] ", max_size=8))
def test_no_url_shows_its_password(rest):
    try:
        shown = repr(address(f"amqp://me:canary{rest}@host/"))
    except WeirError as error:
        shown = error.message
    assert "canary" not in shown


def test_a_password_must_be_in_a_secret():
    with pytest.raises(WeirError, match="from a Secret"):
        read_address(endpoint("rabbitmq", {"urlFrom": {"value": "amqp://a:b@h"}}))


def queue(length, published, delivered):
    rates = {"publish_details": {"rate": published}, "deliver_get_details": {"rate": delivered}}
    return {"messages": length, "messages_details": {"rate": 0.0}, "message_stats": rates}


@pytest.mark.parametrize(
    ("name", "numbers", "value"),
    [("RateRatio", (0.0, 6.0, 4.0), 1.5), ("DrainTime", (38.0, 6.0, 4.0), 10), ("DrainTime", (1.0, 0.0, 4.0), 0)],
)
def test_derived_measures(name, numbers, value):
    assert measure([queue(*numbers)], RabbitQuery(queue="a", measure=name), 0).value == value


@pytest.mark.parametrize("name", ["PublishRate", "DeliveryRate", "RateRatio", "DrainTime"])
def test_a_message_keeps_a_rate_of_zero_awake(name):
    found = [measure([queue(length, 0.0, 0.0)], RabbitQuery(queue="a", measure=name), 0) for length in (1.0, 0.0)]
    assert [each.awake for each in found] == [True, False]


@pytest.mark.parametrize(
    ("other", "name", "reason"),
    [
        ({}, "Length", "NoStatistics"),
        ({"messages": 0.0}, "PublishRate", "NoStatistics"),
        ({"messages": 0.0, "state": "down"}, "Length", "QueueDown"),
    ],
)
def test_one_unknown_queue_makes_the_whole_unknown(other, name, reason):
    with pytest.raises(WeirError) as caught:
        measure([queue(1.0, 1.0, 1.0), other], RabbitQuery(queue_pattern="a", measure=name), 0)
    assert caught.value.reason == reason


def imported(**metadata):
    return import_trigger("rabbitmq", {"host": "http://rabbit/shop", "queueName": "q"} | metadata)


@pytest.mark.parametrize(
    ("metadata", "query", "target"),
    [
        ({}, {"queue": "q"}, 20),
        ({"queueLength": "7", "excludeUnacknowledged": "true"}, {"queue": "q", "measure": "Ready"}, 7),
        ({"mode": "MessageRate", "value": "2.5"}, {"queue": "q", "measure": "PublishRate"}, 2.5),
        ({"useRegex": "true", "operation": "avg"}, {"queuePattern": "q", "combine": "Average", "onEmpty": "Zero"}, 20),
    ],
)
def test_the_import(metadata, query, target):
    found = imported(**metadata)
    assert (found.code, found.query, found.signal["target"]) == (0, query, {"averageValue": target})


def test_a_password_in_clear_text_is_left_for_a_secret():
    found = imported(host="amqp://me:canary@rabbit.shop:5672/shop")
    assert (found.code, found.system["url"]) == (1, "amqp://rabbit.shop:5672/shop")
    assert found.system["password"]["secretKeyRef"]["key"] == "password"


@pytest.mark.parametrize(
    "metadata",
    [
        {"useRegex": "true", "host": "amqp://rabbit"},
        {"mode": "MessageRate", "value": "1", "host": "amqp://rabbit"},
        {"queueLength": "1", "value": "1"},
        {"protocol": "amqp"},
        {"host": "amqp://me:canary/canary@rabbit"},
    ],
)
def test_refusals(metadata):
    found = imported(**metadata)
    assert found.system is None
    assert f"metadata.{next(iter(metadata))}" in found.report
