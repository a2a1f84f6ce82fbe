"""Stands in for the kubelet: marks pods Ready, and runs a local consumer for each pod that asks for one.

Pods are bound to no node, so the API server deletes them without waiting for a kubelet. One with a readiness gate is
the exception: it gets a node and an address, without which it would be in no EndpointSlice.
"""

import logging
import subprocess
import sys
import time
from pathlib import Path

from weir_cli.sandbox import pod_status, workloads
from weir_cli.sandbox.control_plane import ControlPlane
from weir_cli.sandbox.kube import ApiError, KubeClient, Object
from weir_cli.sandbox.processes import Processes, Server

NAME = "pod-runner"
_READY = "watching pods"
_RELIST_SECONDS = 30
_NODE = "sandbox"

log = logging.getLogger(NAME)


def server(processes: Processes, bootstrap: str) -> Server:
    command = [sys.executable, "-m", "weir_cli.sandbox.pod_runner", str(processes.directory), bootstrap]
    return Server(NAME, command, processes.will_log(NAME, _READY))


class PodRunner:
    def __init__(self, client: KubeClient, bootstrap: str) -> None:
        self._client = client
        self._bootstrap = bootstrap
        self._bound: set[str] = set()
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
        self._keep_bound({pod["metadata"]["uid"] for pod in pods["items"] if pod["spec"].get("nodeName") == _NODE})
        for pod in pods["items"]:
            self._sync(pod)
        log.info(_READY)
        query = f"watch=true&timeoutSeconds={_RELIST_SECONDS}&resourceVersion={pods['metadata']['resourceVersion']}"
        for event in self._client.web.stream(f"/api/v1/pods?{query}", timeout=_RELIST_SECONDS + 10):
            if event["type"] == "ERROR":
                raise ConnectionError(event["object"].get("message"))
            if event["type"] == "DELETED":
                self._stop(event["object"]["metadata"]["uid"])
                self._keep_bound(self._bound - {event["object"]["metadata"]["uid"]})
            else:
                self._sync(event["object"])

    def _sync(self, pod: Object) -> None:
        metadata, phase = pod["metadata"], pod["status"].get("phase")
        if "deletionTimestamp" in metadata or phase in ("Succeeded", "Failed"):
            self._stop(metadata["uid"])
            if metadata.get("deletionGracePeriodSeconds") and pod["spec"].get("nodeName") == _NODE:
                self._write("DELETE", pod, "", {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
            return
        annotations = metadata.get("annotations", {})
        if workloads.TOPICS in annotations and metadata["uid"] not in self._consumers:
            group = annotations.get(workloads.GROUP, metadata["namespace"])
            arguments = [self._bootstrap, annotations[workloads.TOPICS], group, annotations.get(workloads.RATE, "")]
            command = [sys.executable, "-m", "weir_cli.sandbox.consumer", *arguments]
            self._consumers[metadata["uid"]] = subprocess.Popen(command, stdin=subprocess.PIPE)
        gated, patch = bool(pod["spec"].get("readinessGates")), None
        if phase == "Pending" and annotations.get(workloads.HOLD) != "true":
            if gated and not pod["spec"].get("nodeName"):
                self._bind(pod)
                return
            local = annotations.get(workloads.LOOPBACK) == "true"
            addresses = pod_status.LOOPBACK_ADDRESSES if local else pod_status.ADDRESSES
            patch = pod_status.running(pod, next(addresses) if local or gated else None)
        elif phase == "Running" and gated:
            patch = pod_status.regated(pod)
        if patch:
            self._write("PATCH", pod, "/status", patch)

    def _bind(self, pod: Object) -> None:
        if not self._bound:
            self._client.apply({"apiVersion": "v1", "kind": "Node", "metadata": {"name": _NODE}})
        self._bound.add(pod["metadata"]["uid"])
        identity = {"name": pod["metadata"]["name"], "uid": pod["metadata"]["uid"]}
        binding = {"apiVersion": "v1", "kind": "Binding", "metadata": identity, "target": {"name": _NODE}}
        self._write("POST", pod, "/binding", binding)

    def _keep_bound(self, uids: set[str]) -> None:
        """The node exists only while it has pods."""
        if self._bound and not uids:
            self._client.delete("Node", _NODE)
        self._bound = uids

    def _write(self, method: str, pod: Object, subresource: str, body: Object) -> None:
        path = self._client.path("Pod", pod["metadata"]["name"], pod["metadata"]["namespace"]) + subresource
        try:
            self._client.call(method, path, body, "application/merge-patch+json" if method == "PATCH" else None)
        except ApiError as error:
            if error.status not in (403, 404, 409):  # it or its namespace has gone or changed; the watch will say so
                raise

    def _stop(self, uid: str) -> None:
        if (process := self._consumers.get(uid)) and process.stdin:
            process.stdin.close()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    PodRunner(ControlPlane(Processes(Path(sys.argv[1]))).client(), sys.argv[2]).run()
