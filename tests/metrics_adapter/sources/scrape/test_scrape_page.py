"""Finding a metric in Prometheus text."""

import random

import pytest
from prometheus_client import CollectorRegistry, Gauge, generate_latest

from metrics_adapter.sources.scrape.page import MAX_LINE_BYTES, MAX_MENTIONS, MAX_PAGE_BYTES, Page
from tests.support.model_servers import vllm_page
from weir_core.errors import WeirError
from weir_core.kube.kinds import Key
from weir_core.sources.scrape import ScrapeQuery


def read(text, size=32 << 10, **query):
    """The value, or the reason why there is none."""
    query = query if "preset" in query else {"metric": "jobs", "port": 80} | query
    page, data = Page(ScrapeQuery.parse(query).asked_by(Key("shop", "app"))), text.encode()
    try:
        for start in range(0, len(data), size):
            page.feed(data[start : start + size])
        return page.total()
    except WeirError as error:
        failure = error
    assert "canary" not in failure.message
    return failure.reason


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("jobs 3", {}, 3),
        ("jobs 3 1700000000000\r\n", {}, 3),
        ('jobs{a="1"} 1e1\njobs{a="2",} 2.5 # {trace="x"} 9\n', {}, 12.5),
        ('# HELP jobs jobs 5\njobs_done 7\nmy_jobs 8\nother{of="jobs 9"} 9\njobs 1\n', {}, 1),
        ('jobs{a="} 5"} 1\n', {}, 1),
        ('jobs{a="1"} 1\njobs{ba="1"} 2\njobs{c="a=\\"1\\""} 4\n', {"matchLabels": {"a": "1"}}, 1),
        ('jobs{a="1"} 1\njobs 2\n', {"matchLabels": {"a": ""}}, 2),
        ('jobs{a="1"} 1\n', {"matchLabels": {"a": "2"}}, "MetricNotFound"),
        ("# TYPE jobs gauge\n", {}, 0),
        ("# TYPE jobs counter\njobs 4\n", {"rate": True}, 4),
        ("# TYPE jobs counter\njobs 4\n", {}, "WrongMetricType"),
        ("# TYPE jobs histogram\njobs_count 4\n", {}, "WrongMetricType"),
        ('# TYPE jobs summary\njobs{quantile="0.9"} 4\n', {}, "WrongMetricType"),
        ('# TYPE jobs summary\njobs{quantile="0.9"} 4\n', {"matchLabels": {"quantile": "0.9"}}, 4),
        ("", {}, "MetricNotFound"),
        ("<html>canary jobs 1</html>", {}, "MetricNotFound"),
        ('jobs{a="canary 1\n', {}, "BadResponse"),
        *((f"jobs {value}\n", {}, "InvalidValue") for value in ("NaN", "+Inf", "-1", "1e30", "canary")),
        (vllm_page(2, 3), {"preset": "vllm"}, 5),
        ("vllm:num_requests_waiting 2\n", {"preset": "vllm"}, "MetricNotFound"),
        (
            'sglang:num_queue_reqs{priority=""} 2\nsglang:num_queue_reqs{priority="1"} 2\nsglang:num_running_reqs 1\n',
            {"preset": "sglang"},
            3,
        ),
        ("tgi_queue_size 2\ntgi_batch_current_size 4\n", {"preset": "tgi"}, 6),
        ("\n", {"preset": "tgi"}, 0),
        ("tgi_request_count 1\n", {"preset": "tgi"}, 0),
        (vllm_page(), {"preset": "tgi"}, "MetricNotFound"),
        ('nv_inference_pending_request_count{model="a",version="1"} 2\n', {"preset": "triton"}, 2),
        ("llamacpp:requests_processing 1\nllamacpp:requests_deferred 2\n", {"preset": "llama-cpp"}, 3),
    ],
)
def test_what_a_page_says(text, query, expected):
    assert {read(text, size, **query) for size in (1, 7, 4096)} == {expected}


def test_a_page_is_bounded():
    assert read("other 1\n" * (MAX_PAGE_BYTES // 8 + 1)) == "ResponseTooLarge"
    assert read("x" * 2 * MAX_LINE_BYTES) == "BadResponse"
    assert read("jobs 1\n" * (MAX_MENTIONS + 1)) == "TooManySeries"


def test_it_reads_whatever_prometheus_client_writes():
    rng = random.Random(20)
    for _ in range(200):
        registry = CollectorRegistry()
        values = list({"".join(rng.choices('ab"\\\n{},= é', k=rng.randrange(1, 6))): 0 for _ in range(4)})
        counts = {(first, second): rng.randrange(100) for first in values for second in values}
        for name in rng.sample(["jobs", "jobs_done", "all_jobs"], 3):
            gauge = Gauge(name, "jobs 1", ["a", "b"], registry=registry)
            for labels, count in counts.items():
                gauge.labels(*labels).set(count)

        found = read(generate_latest(registry).decode(), rng.randrange(5, 200), matchLabels={"b": values[0]})

        assert found == sum(count for (_, second), count in counts.items() if second == values[0])
