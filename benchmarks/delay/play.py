"""Sets the trials up in a sandbox, and plays them side by side."""

import os
import threading
import time

from benchmarks.brokers import retry
from benchmarks.delay.pods import NAMESPACE, Pods
from benchmarks.delay.sink import Sink, start_worker
from benchmarks.delay.situations import SYNC_PERIOD
from benchmarks.delay.traffic import Clock, Traffic
from benchmarks.delay.trial import Trial, resource
from tests.metrics_adapter.sources.cases import PASSWORD
from weir_cli.sandbox.cache import progress

_SEND_EVERY, _LOOK_EVERY, _PRINT_EVERY = 0.2, 2, 30
_READABLE = {"weir.dev/readable": "true"}
_READINGS = f"/apis/metrics.weir.dev/v1alpha1/namespaces/{NAMESPACE}/readings"


def phase(seed):
    """Seconds from the Autoscalers' creation to the start, modulo the HPA's period. Seeds in a row spread evenly."""
    return SYNC_PERIOD * (seed * 0.618034 % 1)


def _by_system(trials):
    found = {}
    for trial in trials:
        found.setdefault(trial.traffic.system, []).append(trial)
    return found


class Play:
    def __init__(self, sandbox, systems, situations, policies, seed):
        self._sandbox, self._systems, self._kube = sandbox, systems, sandbox.control_plane.client()
        self._seed, self._clock = seed, Clock()
        self._stop, self._failures = threading.Event(), []
        self.traffic = [Traffic(situation, seed, systems[situation.system]) for situation in situations]
        self.trials = [Trial(traffic, policy, self._clock) for traffic in self.traffic for policy in policies]
        self.loads = []
        self._pods = Pods(self._kube, self.trials)
        self._sinks = {trial: Sink(sandbox, trial) for trial in self.trials if trial.situation.sink}

    def run(self):
        threading.excepthook = lambda failure: self._failures.append(failure.exc_value)
        senders = [threading.Thread(target=self._send, args=(it,), daemon=True) for it in self._systems.values()]
        try:
            for system, trials in _by_system(self.trials).items():
                system.create(trials)
            self._start_workloads()
            self._start_autoscalers()
            self._clock.start = time.monotonic()
            for sender in senders:
                sender.start()
            self._observe()
        finally:
            self._stop.set()
            self._pods.close()
            for sender in filter(threading.Thread.is_alive, senders):
                sender.join(30)

    def _start_workloads(self):
        self._kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}})
        login = {"metadata": {"name": "login", "labels": _READABLE}, "stringData": {"password": PASSWORD}}
        self._kube.apply({"apiVersion": "v1", "kind": "Secret", **login}, NAMESPACE)
        for name, system in self._systems.items():
            self._kube.apply(resource("Connection", name, {system.source: system.connection}), NAMESPACE)
        self._pods.follow()
        for trial in self.trials:
            if trial not in self._sinks:
                self._kube.apply(trial.deployment(), NAMESPACE)
        if self._sinks:
            self._start_sinks()

        def first_consumers_run():
            self._raise_failure()
            for sink in self._sinks.values():
                sink.look()
            members = self._members(self.trials)
            return all(
                it.ready == it.situation.start_count and members[it] == it.ready * it.situation.joins
                for it in self.trials
            )

        retry(first_consumers_run, pause=0.5)

    def _start_sinks(self):
        start_worker(self._sandbox, next(iter(self._sinks)).situation)
        connection = {"kafkaConnect": {"url": self._sandbox.connect_url(), "kafkaRef": {"name": "kafka"}}}
        self._kube.apply(resource("Connection", "connect", connection), NAMESPACE)
        for sink in self._sinks.values():
            sink.create()

    def _start_autoscalers(self):
        for trial in self.trials:
            self._kube.apply(trial.autoscaler(), NAMESPACE)
        created = time.monotonic()

        def autoscalers_work():
            hpas = self._kube.items("HorizontalPodAutoscaler", NAMESPACE)
            known = [it for it in self._readings().values() if it["signals"] and "error" not in it["signals"][0]]
            return len(hpas) == len(known) == len(self.trials)

        retry(autoscalers_work, pause=0.5)
        time.sleep((created + phase(self._seed) - time.monotonic()) % SYNC_PERIOD)

    def _send(self, system):
        own = [traffic for traffic in self.traffic if traffic.system is system]
        while not self._stop.is_set():
            for traffic in own:
                traffic.send_due(self._clock())
            self._stop.wait(_SEND_EVERY)

    def _observe(self):
        playing, printed = self.trials, -_PRINT_EVERY
        rollouts = [trial for trial in playing if trial.situation.rollout_at is not None]
        while playing:
            self._raise_failure()
            now = self._clock()
            self._look(playing)
            for trial in [it for it in rollouts if it.situation.rollout_at <= now < it.situation.length]:
                rollouts.remove(trial)
                change = {"spec": {"template": {"metadata": {"annotations": {"version": "2"}}}}}
                self._kube.patch("Deployment", trial.name, NAMESPACE, change)
            if now // _PRINT_EVERY != printed // _PRINT_EVERY:
                printed = now
                self._print(playing, now)
            for trial in playing:
                if now >= trial.situation.length:
                    self._remove(trial)
            playing = [trial for trial in playing if now < trial.situation.length]
            time.sleep(-self._clock() % _LOOK_EVERY)

    def _look(self, trials):
        members, readings = self._members(trials), self._readings()
        statuses = {it["metadata"]["name"]: it.get("status", {}) for it in self._kube.items("Autoscaler", NAMESPACE)}
        for trial in trials:
            if trial in self._sinks:
                self._sinks[trial].look()
            trial.note(members[trial], readings.get(trial.name, {}), statuses[trial.name])

    def _print(self, trials, now):
        self.loads.append(os.getloadavg()[0])
        cells = {}
        for trial in trials:
            row = trial.timeline[-1]
            cells.setdefault(trial.situation.label, []).append(f"{row['count']}:{row['oldestWait']:.0f}s")
        seen = "  ".join(f"{name} {'/'.join(each)}" for name, each in cells.items())
        progress(f"{now:3.0f} s, load {self.loads[-1]:.1f}, count:wait  {seen}")

    def _remove(self, trial):
        self._kube.delete("Autoscaler", trial.name, NAMESPACE)
        if trial in self._sinks:
            self._sinks[trial].delete()
        else:
            self._kube.delete("Deployment", trial.name, NAMESPACE)

    def _readings(self):
        return {it["metadata"]["name"]: it for it in self._kube.call("GET", _READINGS)["items"]}

    def _members(self, trials):
        return {trial: n for system, own in _by_system(trials).items() for trial, n in system.members(own).items()}

    def _raise_failure(self):
        if self._failures:
            raise self._failures[0]
