"""The webhook's answers to what a real API server cannot be made to send, and in states that pass too quickly."""

import asyncio
import json
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.admission import app, resources
from controller.admission.app import MAX_BODY_BYTES, Route
from controller.admission.holders import Holders
from controller.admission.pods import review_pod
from controller.admission.resources import review_resource
from controller.admission.verdict import Verdict
from controller.autoscalers.plan.hpa import desired_hpa
from controller.certificates.serving import needs_renewal, renewed
from controller.runtime.caches import Caches
from controller.settings import ControllerSettings
from tests.support.admission import NOWHERE, autoscaler, pod
from weir_core.inputs import inputs_of

STARTING = SimpleNamespace(synced=False)
RESOURCES = Route("resources", partial(review_resource, holders=STARTING))


def request(new, old=None, **metadata):
    stored = {"namespace": "shop", "uid": "1", "creationTimestamp": "2026-01-01T00:00:00Z", **metadata}
    new, old = (each and each | {"metadata": each["metadata"] | stored} for each in (new, old))
    return {
        "uid": "7",
        "operation": "UPDATE" if old else "CREATE",
        "namespace": "shop",
        "object": new,
        "oldObject": old,
    }


async def post(route, *chunks, method="POST", ends=True):
    waiting, sent = list(chunks), []

    async def receive():
        if not waiting:
            await asyncio.Event().wait()
        return {"body": waiting.pop(0), "more_body": bool(waiting) or not ends}

    async def send(message):
        sent.append(message)

    await route({"method": method, "headers": []}, receive, send)
    return sent[0]["status"], b"".join(message["body"] for message in sent[1:])


async def answer(asked):
    status, body = await post(RESOURCES, json.dumps({"request": asked}).encode())
    assert status == 200
    return json.loads(body)["response"]


async def test_before_the_caches_are_synced_only_faults_are_refused():
    sound = await answer(request(autoscaler()))

    assert (sound["uid"], sound["allowed"]) == ("7", True)
    assert "has not checked whether the target is free" in sound["warnings"][0]
    assert not (await answer(request(autoscaler(schedules=[NOWHERE]))))["allowed"]


async def test_an_unchanged_spec_or_an_object_that_is_going_is_not_looked_at():
    faulty = autoscaler(schedules=[NOWHERE])
    going = request(faulty, autoscaler(), deletionTimestamp="2026-01-01T00:00:00Z")

    assert await answer(request(faulty, faulty)) == await answer(going) == {"uid": "7", "allowed": True}


@pytest.mark.parametrize("newer", [autoscaler(novelty=1), autoscaler() | {"kind": "Novelty"}], ids=["field", "kind"])
async def test_what_only_a_newer_definition_knows_is_a_warning(newer):
    response = await answer(request(newer))

    assert response["allowed"]
    assert "unknown" in response["warnings"][0]


STAGED = {"staging": {"cutoff": {}}}


def holding(holder):
    """Caches with this Autoscaler, and the HPA that the controller gives it."""
    flags = ControllerSettings.load({})
    caches = Caches(None, flags)
    stored = caches.autoscalers.remember(request(holder, resourceVersion="1", generation=1)["object"]).stored
    hpa = desired_hpa(
        stored, inputs_of(stored.spec), stored.key.name, SimpleNamespace(hpa_bounds=(1, 5), frozen=()), "custom"
    )
    caches.hpas.remember(hpa | {"metadata": hpa["metadata"] | {"uid": "h", "resourceVersion": "1"}})
    return SimpleNamespace(synced=True, conflict=Holders(caches, flags).conflict)


@pytest.mark.parametrize("first", [{}, STAGED], ids=["plain", "staged"])
@pytest.mark.parametrize("second", [{}, STAGED], ids=["plain", "staged"])
async def test_staging_changes_nothing_about_who_holds_a_workload(first, second, monkeypatch):
    monkeypatch.setattr(resources, "_CATCH_UP", 0)
    holder = autoscaler(**first)
    review = partial(review_resource, holders=holding(holder))

    (refusal,) = (await review(request(autoscaler("rival", **second), uid="2"))).refusals

    assert "Deployment app is already scaled by Autoscaler app" in refusal
    assert await review(request(autoscaler("other", "other", **second), uid="2")) == Verdict()
    assert await review(request(autoscaler(maxReplicas=9, **second), holder)) == Verdict()


async def test_a_fault_of_its_own_allows_and_quotes_nothing(caplog):
    async def broken(request):
        raise ValueError("hunter2")

    _, body = await post(Route("resources", broken), b'{"request": {"uid": "7"}}')

    response = json.loads(body)["response"]
    assert response["allowed"]
    assert "checked nothing" in response["warnings"][0]
    assert "ValueError" in caplog.text
    assert "hunter2" not in caplog.text + body.decode()


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"request": {"uid": 1}}', b"[" * 100_000], ids=range(5))
async def test_what_is_no_review_is_a_bad_request(body):
    assert (await post(RESOURCES, body))[0] == 400


async def test_bodies_are_bounded_in_size_in_time_and_in_sum(monkeypatch):
    monkeypatch.setattr(app, "_READ_SECONDS", 0.05)
    full = b" " * MAX_BODY_BYTES

    assert (await post(RESOURCES, method="GET"))[0] == 405
    assert (await post(RESOURCES, full, b" ", ends=False))[0] == 413
    stalled = await asyncio.gather(*(post(RESOURCES, full, ends=False) for _ in range(5)))
    assert [status for status, _ in stalled] == [408, 408, 408, 408, 503]
    assert (await post(RESOURCES, full))[0] == 400, "the budget is free again"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.recursive(st.none() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=2)))
def test_any_spec_gets_a_review(value):
    assert asyncio.run(answer(request(autoscaler(signals=value, hpa={"name": value}))))["uid"] == "7"


def test_an_answer_is_short_and_printable():
    response = Verdict(("x" * 5000,) * 30, ("a\nb",)).review("7")["response"]

    assert response["warnings"] == ["a\\nb"]
    assert response["status"]["message"].endswith("and 10 more; `weir validate` lists them")
    assert len(response["status"]["message"]) < 21_000


@pytest.mark.parametrize(
    ("flags", "patched"),
    [
        ({"enable_cutoff": True}, True),
        ({"enable_cutoff": True, "namespaces": "shop"}, True),
        ({"enable_cutoff": True, "namespaces": "other"}, False),
        ({"enable_cutoff": False}, False),
    ],
)
def test_a_pod_gets_no_gate_that_nobody_would_set(flags, patched):
    verdict = review_pod(request(pod("asks")), ControllerSettings.load(flags))

    assert (bool(verdict.patch), bool(verdict.warnings), verdict.refusals) == (patched, not patched, ())


def test_turning_the_webhook_on_renews_the_certificate_and_turning_it_off_does_not():
    one, both = ["adapter.svc"], ["adapter.svc", "webhook.svc"]

    assert needs_renewal(renewed({}, one, 3600, 0), both, 3600, 0)
    assert not needs_renewal(renewed({}, both, 3600, 0), one, 3600, 0)
