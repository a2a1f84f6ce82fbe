"""What `weir explain` makes of a Reading and an HPA."""

from weir_cli.diagnostics import views
from weir_cli.diagnostics.explanation import explain

AUTOSCALER = {"metadata": {"namespace": "shop", "name": "web"}}
SELECTOR = "&LabelSelector{MatchLabels:map[string]string{a: 1,},MatchExpressions:[]LabelSelectorRequirement{},}"


def test_the_hpas_words_come_without_its_selectors():
    failing = {"message": f"unable to get external metric shop/web.lag/{SELECTOR}: no"}
    hpa = {"metadata": {"name": "web"}, "status": {"conditions": [failing]}}
    event = {"reason": "SuccessfulRescale", "message": f"external metric web.lag({SELECTOR}) above target; x(nil)"}

    found = explain(AUTOSCALER, {}, hpa, [event])["hpa"]

    assert found["lastRescale"] == "external metric web.lag above target; x"
    assert found["conditions"] == [{"message": "unable to get external metric shop/web.lag: no"}]


def test_a_count_that_was_cut_short_is_shown_as_a_lower_bound(capsys):
    found = explain(AUTOSCALER, {"signals": [{"name": "blobs", "value": 10_000, "atLeast": True}]}, None, ())

    views.show(views.top([found], namespaces=False))

    assert "blobs=at least 10,000" in capsys.readouterr().out


def test_busy_pods_that_hold_the_count_are_named():
    waits = [{"replicas": 1, "since": "1970-01-01T00:00:10Z", "held": True}]
    autoscaler = AUTOSCALER | {"spec": {"busy": {"signal": "work"}}, "status": {"replicas": 3, "busyWaits": waits}}
    found = explain(autoscaler, {"busy": {"signal": "work", "pods": {"a": 2, "b": 0}}}, None, ())

    assert list(views._busy(found, 100)) == [
        "Pods by work: 1 with work (a), 1 idle, 1 with no value.",
        "Busy pods have held the count above 1 for 1m30s.",
    ]
