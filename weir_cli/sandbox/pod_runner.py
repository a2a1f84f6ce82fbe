"""Stands in for the kubelet: marks pods Ready, and runs a local consumer for each pod that asks for one.

Pods are bound to no node, so the API server deletes them without waiting for a kubelet.
"""

import logging
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from weir_cli.sandbox import workloads
from weir_cli.sandbox.control_plane import ControlPlane
from weir_cli.sandbox.kube import ApiError, KubeClient, Object
from weir_cli.sandbox.processes import Processes, Server

NAME = "pod-runner"
_READY = "watching pods"
_RELIST_SECONDS = 30

log = logging.getLogger(NAME)


def server(processes: Processes, bootstrap: str) -> Server:
    command = [sys.executable, "-m", "weir_cli.sandbox.pod_runner", str(processes.directory), bootstrap]
    return Server(NAME, command, processes.will_log(NAME, _READY))


class PodRunner:
    def __init__(self, client: KubeClient, bootstrap: str) -> None:
        self._client = client
        self._bootstrap = bootstrap
        self._consumers: dict[str, subprocess.Popen[bytes]] = {}

    def run(self) -> None:
        pause = 0.2
        while True:
            try:
                self._list_and_watch()
                pause = 0.2
            except (OSError, ValueError, ApiError) as error:
                log.warning("trying again in %.1f s: %s", pause, error)
                time.sleep(pause)
                pause = min(pause * 2, 5)

    def _list_and_watch(self) -> None:
        """One round. Each round begins by restarting the consumers that have crashed."""
        self._consumers = {uid: process for uid, process in self._consumers.items() if process.poll() is None}
        pods = self._client.call("GET", "/api/v1/pods")
        for uid in self._consumers.keys() - {pod["metadata"]["uid"] for pod in pods["items"]}:
            self._stop(uid)
        for pod in pods["items"]:
            self._sync(pod)
        log.info(_READY)
        query = f"watch=true&timeoutSeconds={_RELIST_SECONDS}&resourceVersion={pods['metadata']['resourceVersion']}"
        for event in self._client.web.stream(f"/api/v1/pods?{query}", timeout=_RELIST_SECONDS + 10):
            if event["type"] == "ERROR":
                raise ConnectionError(event["object"].get("message"))
            if event["type"] == "DELETED":
                self._stop(event["object"]["metadata"]["uid"])
            else:
                self._sync(event["object"])

    def _sync(self, pod: Object) -> None:
        metadata, phase = pod["metadata"], pod["status"].get("phase")
        if "deletionTimestamp" in metadata or phase in ("Succeeded", "Failed"):
            self._stop(metadata["uid"])
            return
        annotations = metadata.get("annotations", {})
        if workloads.TOPICS in annotations and metadata["uid"] not in self._consumers:
            group = annotations.get(workloads.GROUP, metadata["namespace"])
            arguments = [self._bootstrap, annotations[workloads.TOPICS], group, annotations.get(workloads.RATE, "")]
            command = [sys.executable, "-m", "weir_cli.sandbox.consumer", *arguments]
            self._consumers[metadata["uid"]] = subprocess.Popen(command, stdin=subprocess.PIPE)
        if phase == "Pending" and annotations.get(workloads.HOLD) != "true":
            try:
                self._client.patch("Pod", metadata["name"], metadata["namespace"], _running(pod), "status")
            except ApiError as error:
                if error.status not in (404, 409):  # it has gone or changed, and the watch will say so
                    raise

    def _stop(self, uid: str) -> None:
        if (process := self._consumers.get(uid)) and process.stdin:
            process.stdin.close()


def _running(pod: Object) -> Object:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    conditions = ("PodScheduled", "Initialized", "ContainersReady", "Ready")
    state = {"ready": True, "started": True, "restartCount": 0, "state": {"running": {"startedAt": now}}}
    return {
        "metadata": {"resourceVersion": pod["metadata"]["resourceVersion"]},
        "status": {
            "phase": "Running",
            "startTime": now,
            "conditions": [{"type": kind, "status": "True", "lastTransitionTime": now} for kind in conditions],
            "containerStatuses": [
                {"name": container["name"], "image": container["image"], **state}
                for container in pod["spec"]["containers"]
            ],
        },
    }


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    PodRunner(ControlPlane(Processes(Path(sys.argv[1]))).client(), sys.argv[2]).run()
