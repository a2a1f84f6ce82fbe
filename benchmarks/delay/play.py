"""Sets the trials up in a sandbox, and plays them side by side."""

import os
import threading
import time

from confluent_kafka import ConsumerGroupTopicPartitions, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from benchmarks.brokers import retry
from benchmarks.delay.pods import NAMESPACE, Pods
from benchmarks.delay.sink import Sink, start_worker
from benchmarks.delay.situations import SYNC_PERIOD
from benchmarks.delay.traffic import FIRST_OFFSET, Clock, Traffic
from benchmarks.delay.trial import Trial, resource
from weir_cli.sandbox.cache import progress

_SEND_EVERY, _LOOK_EVERY, _PRINT_EVERY = 0.2, 2, 30
_READINGS = f"/apis/metrics.weir.dev/v1alpha1/namespaces/{NAMESPACE}/readings"


def phase(seed):
    """Seconds from the Autoscalers' creation to the start, modulo the HPA's period. Seeds in a row spread evenly."""
    return SYNC_PERIOD * (seed * 0.618034 % 1)


class Play:
    def __init__(self, sandbox, situations, policies, seed):
        self._sandbox = sandbox
        self._kube, self._bootstrap = sandbox.control_plane.client(), sandbox.kafka.bootstrap()
        settings = {"bootstrap.servers": self._bootstrap, "log_level": 2}
        self._admin, self._producer = AdminClient(settings), Producer(settings | {"enable.idempotence": True})
        self._seed, self._clock = seed, Clock()
        self._stop, self._failures = threading.Event(), []
        self.traffic = [Traffic(situation, seed, self._producer) for situation in situations]
        self.trials = [Trial(traffic, policy, self._clock) for traffic in self.traffic for policy in policies]
        self.loads = []
        self._pods = Pods(self._kube, self._bootstrap, self.trials)
        self._sinks = {trial: Sink(sandbox, trial) for trial in self.trials if trial.situation.sink}

    def run(self):
        threading.excepthook = lambda failure: self._failures.append(failure.exc_value)
        sender = threading.Thread(target=self._send, daemon=True)
        try:
            self._make_topics()
            self._start_workloads()
            self._start_autoscalers()
            self._clock.start = time.monotonic()
            sender.start()
            self._observe()
        finally:
            self._stop.set()
            self._pods.close()

    def _make_topics(self):
        topics = [NewTopic(traffic.topic, len(traffic.sent), 1) for traffic in self.traffic]
        for done in self._admin.create_topics(topics).values():
            done.result(60)
        for traffic in self.traffic:
            traffic.send_older_records()
        if self._producer.flush(60):
            raise TimeoutError("Kafka did not take the first records")
        for trial in self.trials:
            offsets = [TopicPartition(trial.traffic.topic, p, FIRST_OFFSET) for p in range(len(trial.begun))]
            request = ConsumerGroupTopicPartitions(trial.group, offsets)
            self._admin.alter_consumer_group_offsets([request])[trial.group].result(60)

    def _start_workloads(self):
        self._kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}})
        self._kube.apply(resource("Connection", "kafka", {"kafka": {"bootstrapServers": [self._bootstrap]}}), NAMESPACE)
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
                it.ready == it.situation.start_count and members[it.group] == it.ready * it.situation.joins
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

    def _send(self):
        while not self._stop.is_set():
            for traffic in self.traffic:
                traffic.send_due(self._clock())
            self._producer.poll(0)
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
            trial.note(members[trial.group], readings.get(trial.name, {}), statuses[trial.name])

    def _print(self, trials, now):
        self.loads.append(os.getloadavg()[0])
        cells = {}
        for trial in trials:
            row = trial.timeline[-1]
            cells.setdefault(trial.situation.name, []).append(f"{row['count']}:{row['oldestWait']:.0f}s")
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
        answers = self._admin.describe_consumer_groups([trial.group for trial in trials])
        return {group: len(answer.result(30).members) for group, answer in answers.items()}

    def _raise_failure(self):
        if self._failures:
            raise self._failures[0]
