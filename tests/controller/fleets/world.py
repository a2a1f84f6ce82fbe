"""A hub's decisions over members that take them up when a test says so."""

from dataclasses import replace

from controller.fleets.conditions import status_of
from controller.fleets.objects import Action, Fleet, MemberView, Placement
from controller.fleets.plan import decide
from controller.runtime.conditions import Cause
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.fleet import FleetAutoscalerStatus
from weir_core.resources.status import AutoscalerStatus, Bounds, Condition

LAG = {"name": "lag", "connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "g"}, "target": {"averageValue": 1}}
AWAY = MemberView(reached=False, fault=Cause("Unreachable", "no answer"))


def window(name="night", **counts):
    return {"name": name, "start": "0 22 * * *", "end": "0 6 * * *"} | counts


def manifest(weights, maximum=12, annotations=None, spec=None, **template):
    members = [
        {"name": name, "weight": weight, "kubeconfig": {"secretKeyRef": {"name": name, "key": "kubeconfig"}}}
        for name, weight in weights.items()
    ]
    usual = {"scaleTargetRef": {"name": "orders"}, "maxReplicas": maximum, "signals": [LAG | {"scope": "Shared"}]}
    return {
        "apiVersion": "weir.dev/v1alpha1",
        "kind": "FleetAutoscaler",
        "metadata": {"name": "orders", "namespace": "shop", "annotations": annotations or {}},
        "spec": {"members": members, "template": usual | template} | (spec or {}),
    }


def fleet(*arguments, **more):
    document = manifest(*arguments, **more)
    document["metadata"] |= {"uid": "u", "resourceVersion": "1", "creationTimestamp": "2026-01-01T00:00:00Z"}
    return Fleet.read(document)


def reported(replicas, maximum, ready="True", reason="HPAInPlace", max_reason="MaxReplicas"):
    when = {"last_transition_time": 0, "observed_generation": 1}
    condition = Condition(type="Ready", status=ready, reason=reason, message="why", **when)
    bounds = Bounds(min=1, max=maximum, min_reason="MinReplicas", max_reason=max_reason)
    return AutoscalerStatus(replicas=replicas, bounds=bounds, conditions=(condition,))


class World:
    """`written` is each member's Autoscaler, and `running` the one that its HPA follows, always at its maximum."""

    def __init__(self, *arguments, **more):
        self.status, self.now = FleetAutoscalerStatus(), 1000
        self.orders, self.views, self.written, self.running, self.away = {}, {}, {}, {}, set()
        self.want(*arguments, **more)

    def want(self, *arguments, **more):
        self.fleet = fleet(*arguments, **more)
        return self.decide()

    def decide(self):
        spec = self.fleet.stored.parsed
        refusal = Cause("InvalidSpec", spec) if isinstance(spec, str) else None
        plan = decide(self.fleet, None if refusal else spec.members, self.status.members, self.views, self.now)
        self.status = FleetAutoscalerStatus.parse(status_of(self.fleet, plan, refusal, self.status, self.now).to_json())
        self.fleet = replace(self.fleet, status=self.status.to_json())
        self.views = {
            name: seen if plan.orders[name] == self.orders[name] else seen._replace(done=None)
            for name, seen in self.views.items()
            if name in plan.orders
        }
        self.orders = plan.orders
        return self

    def restart(self):
        self.orders, self.views = {}, {}
        return self.decide()

    def visit(self, name):
        if (order := self.orders.get(name)) is None:
            return
        if name in self.away:
            self.views[name] = AWAY
            return
        if isinstance(order, Placement):
            AutoscalerSpec.parse(order.spec)
            self.written[name] = order
        elif order in (Action.REMOVE, Action.DRAIN):
            self.written.pop(name, None)
            self.running.pop(name, None)
        running = self.running.get(name)
        status = running and reported(running.spec["maxReplicas"], running.spec["maxReplicas"])
        current = running is not None and running == self.written[name]
        self.views[name] = MemberView(reached=True, status=status, current=current, done=order)

    def take_up(self, name):
        if name in self.written:
            self.running[name] = self.written[name]

    def settle(self, slow=()):
        for _ in range(7):
            for name in self.orders:
                if name not in slow:
                    self.take_up(name)
                self.visit(name)
            self.decide()
        return self

    @property
    def maxima(self):
        return {name: placement.spec["maxReplicas"] for name, placement in self.written.items()}

    @property
    def states(self):
        return {member.name: member.state for member in self.status.members}

    @property
    def reasons(self):
        return {condition.type: condition.reason for condition in self.status.conditions}
