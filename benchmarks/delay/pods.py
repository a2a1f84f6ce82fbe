"""Follows the Deployments and their pods. A pod is held until its consumer starts, so its readiness is true to life."""

import threading
import time

from benchmarks.delay.worker import work
from weir_cli.sandbox import workloads
from weir_cli.sandbox.kube import ApiError

NAMESPACE = "delay"
_WATCH_SECONDS = 3600


class Pods:
    def __init__(self, kube, trials):
        self._kube = kube
        self._trials = {trial.name: trial for trial in trials}
        self._running = {}
        self._closed = False

    def follow(self):
        for kind, handle in (("Pod", self._on_pod), ("Deployment", self._on_deployment)):
            path = self._kube.path(kind, None, NAMESPACE)
            threading.Thread(target=self._watch, args=(path, handle), daemon=True).start()

    def close(self):
        self._closed = True
        running = list(self._running.values())
        for _, stop in running:
            stop.set()
        deadline = time.monotonic() + 10
        for thread, _ in running:
            thread.join(deadline - time.monotonic())

    def _watch(self, path, handle):
        try:
            for event in self._kube.web.stream(f"{path}?watch=true&timeoutSeconds={_WATCH_SECONDS}", _WATCH_SECONDS):
                if not self._closed:
                    handle(event["type"], event["object"])
        finally:
            if not self._closed:
                raise ConnectionError(f"the watch of {path} ended")

    def _on_deployment(self, _, deployment):
        trial = self._trials[deployment["metadata"]["name"]]
        trial.set_count(deployment["spec"]["replicas"])
        trial.ready = deployment["status"].get("readyReplicas", 0)

    def _on_pod(self, change, pod):
        name = pod["metadata"]["name"]
        if change == "ADDED":
            trial, stop = self._trials[pod["metadata"]["labels"]["app"]], threading.Event()
            thread = threading.Thread(target=self._run, args=(name, trial, stop), daemon=True)
            thread.start()
            self._running[name] = thread, stop
        elif change == "DELETED" or "deletionTimestamp" in pod["metadata"]:
            self._running[name][1].set()

    def _run(self, name, trial, stop):
        if stop.wait(0 if trial.clock.start is None else trial.situation.start_up):
            return
        try:
            self._kube.patch("Pod", name, NAMESPACE, {"metadata": {"annotations": {workloads.HOLD: None}}})
        except ApiError as error:
            if error.status == 404:
                return
            raise
        if trial.situation.joins:
            worker = trial.traffic.system.worker(trial, name)
            trial.workers.add(name)
            work(worker, trial, stop)
            trial.workers.remove(name)
