"""The HPA's `behavior`: Weir's defaults for it, and how the way down to idle obeys it."""

import math

from weir_core.kube.kinds import Document
from weir_core.resources.autoscaler import AutoscalerSpec


def _policy(kind: str, value: int, period: int) -> Document:
    return {"type": kind, "value": value, "periodSeconds": period}


_DEFAULT_WINDOW = 300
_SHORTEST_WINDOW = 30
# What kube-apiserver fills in once there is any behavior at all.
_NATIVE: dict[str, Document] = {
    "scaleUp": {
        "stabilizationWindowSeconds": 0,
        "selectPolicy": "Max",
        "policies": [_policy("Pods", 4, 15), _policy("Percent", 100, 15)],
    },
    "scaleDown": {"selectPolicy": "Max", "policies": [_policy("Percent", 100, 15)]},
}
# Each change restarts every task, and shows its effect only at the next commit, a minute later by default.
_CONNECTOR: dict[str, Document] = {
    "scaleUp": {"policies": [_policy("Pods", 4, 60), _policy("Percent", 100, 60)]},
    "scaleDown": {"stabilizationWindowSeconds": 300, "policies": [_policy("Percent", 50, 120)]},
}
# The tasks of a worker that leaves stay unassigned for scheduled.rebalance.max.delay.ms, 5 minutes by default.
_WORKERS: dict[str, Document] = {
    "scaleDown": {"stabilizationWindowSeconds": 600, "policies": [_policy("Pods", 1, 360)]}
}


def _sized_window(spec: AutoscalerSpec) -> int | None:
    """A count from `maxDelay` has its own hysteresis, so the window need only bridge the lulls between bursts.

    One window serves all of an HPA's inputs, and the others still need the usual one.
    """
    delays = [signal.target.max_delay for signal in spec.signals if signal.target and signal.target.max_delay]
    if not delays:
        return None
    if len(delays) < len(spec.scaling_signals) or spec.metrics:
        return _DEFAULT_WINDOW
    return min(max(math.ceil(max(delays) / 2), _SHORTEST_WINDOW), _DEFAULT_WINDOW)


def chosen_behavior(spec: AutoscalerSpec) -> dict[str, Document]:
    """The user's rules, and Weir's for each direction that the user leaves out."""
    workers = any(signal.kafka_connect is not None for signal in spec.signals)
    defaults = _CONNECTOR if spec.connector else _WORKERS if workers else {}
    if not defaults and (window := _sized_window(spec)):
        defaults = {"scaleDown": {"stabilizationWindowSeconds": window}}
        if all(signal.sized for signal in spec.scaling_signals) and not spec.metrics:
            # The sizer picks each step itself. One that is cut short costs a second start and a second rebalance.
            defaults["scaleUp"] = {"policies": [_policy("Pods", max(spec.max_replicas, 4), 15)]}
    return defaults | (spec.behavior.to_json() if spec.behavior else {})


def hpa_behavior(spec: AutoscalerSpec, frozen: tuple[str, ...]) -> Document | None:
    """As the API server would store it. `frozen` names the directions in which the count may not move."""
    chosen = chosen_behavior(spec)
    if not chosen and not frozen:
        return None
    return {
        direction: native | chosen.get(direction, {}) | ({"selectPolicy": "Disabled"} if direction in frozen else {})
        for direction, native in _NATIVE.items()
    }


def scale_down_window(spec: AutoscalerSpec) -> int:
    return int(chosen_behavior(spec).get("scaleDown", {}).get("stabilizationWindowSeconds", _DEFAULT_WINDOW))


def rules_to_idle(spec: AutoscalerSpec) -> Document:
    """The scale-down rules that the way to the idle count obeys."""
    return {} if spec.idle and spec.idle.ignore_behavior else chosen_behavior(spec).get("scaleDown", {})


def next_step_down(rules: Document, current: int, since_last_change: float) -> int:
    """The lowest count that scale-down `rules` allow now."""
    if rules.get("selectPolicy") == "Disabled":
        return current
    steps = [
        current
        if since_last_change < policy["periodSeconds"]
        else current - policy["value"]
        if policy["type"] == "Pods"
        else current * (100 - policy["value"]) // 100
        for policy in rules.get("policies") or ()
    ]
    return max(0, (max if rules.get("selectPolicy") == "Min" else min)(steps, default=0))
