"""Plays the wave on a running sandbox. It only sends records and watches: Weir and the HPA do all the scaling."""

import contextlib
import time
from collections.abc import Iterator

from weir_cli.demo import manifests
from weir_cli.demo.story import CONNECTOR, DEPLOYMENT, REPLICA_RATE, Follower, Sample, Wave
from weir_cli.sandbox import records, workloads
from weir_cli.sandbox.connect import ConnectClient
from weir_cli.sandbox.errors import SandboxError
from weir_cli.sandbox.kube import ApiError, Object
from weir_cli.sandbox.sandbox import Sandbox

PARTITIONS = 12

_SET_UP_TIMEOUT = 90
_SETTLE_TIMEOUT = 90
_CALM_SECONDS = 4
_TICK = 0.2


class Scenario:
    """Its topic, group and connector are named after `namespace`, so it can share a sandbox."""

    def __init__(self, sandbox: Sandbox, namespace: str, wave: Wave | None = None) -> None:
        self.wave = wave or Wave()
        self._sandbox = sandbox
        self._namespace = namespace
        self._kube = sandbox.control_plane.client()
        self._connect = ConnectClient(sandbox.connect_url())
        self._bootstrap = sandbox.kafka.bootstrap()
        self._topic = self._group = f"{namespace}-{DEPLOYMENT}"
        self.connector = f"{namespace}-{CONNECTOR}"

    def set_up(self) -> None:
        """Return once one task and one consumer are at work, and Weir reads the lag of both."""
        records.create_topic(self._bootstrap, self._topic, PARTITIONS)
        # A record for each partition gives the groups their first commits.
        with records.producing(self._bootstrap, self._topic, PARTITIONS) as send:
            send(PARTITIONS)
        self._connect.create_sink(self.connector, self._topic, rate=REPLICA_RATE)
        self._kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self._namespace}})
        consumer = workloads.consumer_annotations(self._topic, self._group, REPLICA_RATE)
        for manifest in (
            workloads.deployment(DEPLOYMENT, 1, consumer),
            *manifests.resources(self._bootstrap, self._connect.web.url, self.connector, self._group, self._topic),
        ):
            self._kube.apply(manifest, self._namespace)
        deadline = time.monotonic() + _SET_UP_TIMEOUT
        while waiting := self._not_ready():
            if time.monotonic() > deadline:
                raise SandboxError(f"the demo was not ready after {_SET_UP_TIMEOUT} s: {'; '.join(waiting)}")
            time.sleep(0.5)

    def play(self) -> Iterator[Sample]:
        """A sample a second, until the wave has passed and both are back at one replica, or have had time to be."""
        with records.producing(self._bootstrap, self._topic, PARTITIONS) as send:
            start, previous, owed, next_sample, last_busy = time.monotonic(), 0.0, 0.0, 0, self.wave.end
            while (now := time.monotonic() - start) < self.wave.end + _SETTLE_TIMEOUT:
                whole, owed = divmod(owed + self.wave.rate(now) * (now - previous), 1)
                send(int(whole))
                previous = now
                if now >= next_sample:
                    next_sample, followers = int(now) + 1, self._observe()
                    yield Sample(now, self.wave.rate(now), followers)
                    if any(follower.replicas != 1 for follower in followers.values()):
                        last_busy = max(last_busy, now)
                    elif now > last_busy + _CALM_SECONDS:
                        return
                time.sleep(_TICK)

    def _not_ready(self) -> list[str]:
        waiting = []
        for name, follower in self._observe().items():
            if follower.lag is None:
                waiting.append(f"{name} has no lag reading ({follower.problem})")
            elif follower.replicas != 1 or follower.lag > 0:
                waiting.append(f"{name} has {follower.replicas} replicas and a lag of {follower.lag:.0f}")
            elif not self._kube.get("HorizontalPodAutoscaler", name, self._namespace):
                waiting.append(f"{name} has no HPA")
        return waiting

    def _observe(self) -> dict[str, Follower]:
        try:
            deployment = self._kube.get("Deployment", DEPLOYMENT, self._namespace) or {}
            counts = {
                CONNECTOR: self._connect.running_tasks(self.connector),
                DEPLOYMENT: deployment.get("status", {}).get("readyReplicas", 0),
            }
            signals = self._signals()
        except OSError as error:
            raise SandboxError(f"lost touch with the sandbox: {error}") from error
        return {name: _follower(count, signals.get(name, {})) for name, count in counts.items()}

    def _signals(self) -> dict[str, Object]:
        """Each Autoscaler's one signal."""
        with contextlib.suppress(ApiError):
            readings = self._kube.call("GET", f"/apis/metrics.weir.dev/v1alpha1/namespaces/{self._namespace}/readings")
            return {item["metadata"]["name"]: item["signals"][0] for item in readings["items"] if item.get("signals")}
        return {}


def _follower(replicas: int, signal: Object) -> Follower:
    if error := signal.get("error"):
        return Follower(replicas, None, f"{error['reason']}: {error['message']}")
    if signal.get("value") is None:
        return Follower(replicas, None, "the adapter gave no Reading")
    return Follower(replicas, float(signal["value"]))
