"""An Autoscaler in virtual time, with the controller's real decisions and as much of an HPA as obeys its bounds."""

import json
import math
from datetime import datetime

from controller.autoscalers.plan import conditions
from controller.autoscalers.plan.bounds import decide
from controller.runtime.signals import next_signal_state
from controller.targets.decision import Count, Situation
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import Timers
from weir_core.summary import Summary

MONDAY_NOON = datetime.fromisoformat("2026-06-01T12:00:00Z").timestamp()

KAFKA = {"name": "lag", "connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "g"}}
KAFKA |= {"target": {"averageValue": 100}}
PROMETHEUS = {"name": "requests", "connectionRef": {"name": "prom"}, "prometheus": {"query": "up"}}
PROMETHEUS |= {"target": {"averageValue": 100}}
CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 70}}}
CONNECTOR = {"scaleTargetRef": None, "connector": {"connectionRef": {"name": "connect"}, "name": "archive"}}

BUSY = Summary(1, awake=True, wish=5)
QUIET = Summary(1, wish=0)
FAILING = Summary(1, reason="Unreachable", message="signal lag: no broker answers")
WARMING = Summary(1, reason="Warming", message="signal lag: no value yet")
DOWN = "the adapter does not answer"


def autoscaler_spec(**fields):
    defaults = {"scaleTargetRef": {"name": "orders"}, "maxReplicas": 30, "signals": [KAFKA]}
    return AutoscalerSpec.parse(defaults | fields)


def scale_down(window=None, *policies, **rules):
    """A `behavior`. A policy is (type, value, period)."""
    listed = [{"type": kind, "value": value, "periodSeconds": period} for kind, value, period in policies]
    return {"scaleDown": {"stabilizationWindowSeconds": window, "policies": listed or None} | rules}


class World:
    """The controller looks only when something changes or its last plan asked for it, so a missed wake-up shows.

    Times are seconds since `start`. With `restarts`, the controller loses its memory each time the clock is run on.
    """

    def __init__(self, replicas, summary, *, start=MONDAY_NOON, age=86_400, restarts=False, pause=None, **fields):
        self.spec = autoscaler_spec(**fields)
        self.count = Count(replicas)
        self.summary, self.pause = summary, pause
        self.start = self.now = start
        self.created = start - age
        self.restarts = restarts
        self.timers, self.signals = Timers(), None
        self.last_change = 0.0
        self.moves = []
        """(time, count) for each change that the bounds or the controller forced."""
        self.on_plan = lambda situation, plan: None
        self.look()

    @property
    def replicas(self):
        return self.count.current

    @property
    def bounds(self):
        return self.plan.floor.replicas, self.plan.ceiling.replicas

    @property
    def limited(self):
        return conditions.scaling_limited(self.situation, self.plan, None)

    @property
    def active(self):
        return conditions.active(self.situation, self.plan)[:2]

    def see(self, summary):
        self.summary = summary
        return self.look()

    def scale(self, replicas):
        """As the HPA or a person would."""
        self.count, self.last_change = self.count._replace(current=replicas), self.now
        return self.look()

    def set_pause(self, pause):
        resumed, self.pause = self.pause is not None and pause is None, pause
        return self.look(handover=resumed)

    def restart(self):
        self.signals = None
        return self.look()

    def until(self, seconds):
        moment = self.start + seconds
        if self.restarts:
            self.restart()
        while self.plan.recheck_at <= moment:
            self.now = self.plan.recheck_at
            self.look()
        self.now = moment
        return self

    def look(self, *, handover=False):
        for _ in range(10):
            down = self.summary is DOWN
            self.signals = next_signal_state(self.signals, None if down else self.summary, 1, down=down, now=self.now)
            self.situation = Situation(
                self.spec, self.signals, self.count, self.timers, self.created, self.pause, handover, self.last_change
            )
            self.plan = plan = decide(self.situation, self.now)
            assert plan.recheck_at > self.now
            self.on_plan(self.situation, plan)
            timers = Timers.parse(json.loads(json.dumps(plan.timers.to_json())))
            assert timers == plan.timers
            replicas = self.replicas if plan.replicas is None else plan.replicas
            replicas = replicas and min(max(replicas, plan.hpa_bounds[0]), plan.hpa_bounds[1])  # the HPA is off at 0
            if (timers, replicas, handover) == (self.timers, self.replicas, False):
                return self
            if replicas != self.replicas:
                self.moves.append((math.floor(self.now - self.start), replicas))
                self.count, self.last_change = self.count._replace(current=replicas), self.now
            self.timers, handover = timers, False
        raise AssertionError("the status is written over and over at one moment")
