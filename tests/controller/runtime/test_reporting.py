import pytest

from controller.runtime.conditions import Finding, merged
from controller.targets.conflicts import WriterConflict, other_writer
from weir_core.duration import parse_time
from weir_core.kube.client import FIELD_MANAGER


def test_a_transition_time_moves_only_with_the_status():
    first = merged((), {"Ready": Finding("True", "A", "a"), "Active": Finding("True", "A", "a")}, 1, 100.9)
    second = merged(tuple(first), {"Ready": Finding("True", "B", "b"), "Active": Finding("False", "B", "b")}, 2, 200)
    assert [(c.reason, c.last_transition_time, c.observed_generation) for c in second] == [("B", 100, 2), ("B", 200, 2)]


def rival_after(*resets):
    rival = WriterConflict()
    for now, count in resets:
        rival.saw_reset(count, now)
    return rival


@pytest.mark.parametrize("resets", [[(0, 1)], [(0, 1), (180, 2)], [(0, 1), (86_400, 1)]])
def test_a_person_who_scales_by_hand_is_no_second_writer(resets):
    assert rival_after(*resets).cause("spec.replicas", resets[-1][0]) is None


def test_a_tool_that_keeps_resetting_the_count_is_named_with_the_cure_until_it_stops():
    rival = rival_after((0, 1), (180, 1))
    rival.name = "argocd-controller"
    reason, message = rival.cause("spec.replicas", 360)
    assert reason == "SecondWriter"
    assert "argocd-controller keeps resetting spec.replicas to 1" in message
    assert "ignoreDifferences" in message
    assert rival.cause("spec.replicas", 3600) is None


def managed(manager, minute, *fields):
    return {"manager": manager, "time": f"2026-01-01T00:{minute:02}:00Z", "fieldsV1": {"f:spec": dict.fromkeys(fields)}}


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([managed("argocd", 1, "f:replicas"), managed("kubectl", 20, "f:template")], "argocd"),
        ([managed("helm", 15, "f:template"), managed("flux", 20, "f:template")], "flux"),
        ([managed("helm", 1, "f:template")], ""),
        ([managed("kube-controller-manager", 20, "f:replicas"), managed(FIELD_MANAGER, 20, "f:replicas")], ""),
        (None, ""),
    ],
)
def test_the_other_writer_is_the_owner_of_the_field_or_else_the_last_to_change_the_spec(entries, expected):
    assert other_writer({"managedFields": entries}, "replicas", parse_time("2026-01-01T00:10:00Z")) == expected
