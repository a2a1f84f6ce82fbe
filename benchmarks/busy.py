"""How many long tasks a scale-down cuts short on the real ReplicaSet controller, with `busy` and with a plain HPA.

The sandbox's pods run nothing, so this process keeps each pod's task, and answers the scrapes at the pod's address.
A task is cut short if the API server reports its pod deleted before the task's end.
"""

import argparse
import random
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.model_servers import ANNOTATIONS, ModelServers
from tests.support.team import behavior, promql, resource
from tests.support.waiting import eventually
from weir_cli.sandbox import workloads
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox

_NAMESPACE = "default"
_HIGH, _LOW, _WORKING = 6, 2, 4
_TASK_SECONDS = (15, 25)
_SECONDS_BETWEEN_ARRIVALS = 10


class Tasks:
    """The live pods, and when the task of each ends."""

    def __init__(self):
        self.lock, self.ends, self.cut = threading.Lock(), {}, []

    def follow(self, kube):
        for event in kube.web.stream(f"/api/v1/namespaces/{_NAMESPACE}/pods?watch=true", timeout=3600):
            pod = event["object"]
            name = pod["metadata"]["name"]
            with self.lock:
                if event["type"] == "DELETED" or "deletionTimestamp" in pod["metadata"]:
                    self.cut += [name] if self.ends.pop(name, 0) > time.monotonic() else []
                elif pod["status"].get("phase") == "Running":
                    self.ends.setdefault(name, 0)

    def pods(self, workload):
        return sorted(name for name in list(self.ends) if name.startswith(f"{workload}-"))

    def start(self, workload, rng):
        """On any idle pod, as a queue would hand it out. Says whether there was one."""
        with self.lock:
            if idle := [name for name in self.pods(workload) if self.ends[name] <= time.monotonic()]:
                self.ends[rng.choice(idle)] = time.monotonic() + rng.uniform(*_TASK_SECONDS)
        return bool(idle)

    def get(self, pod, _default):
        """Its page of metrics."""
        return f"tasks_running {int(self.ends.get(pod, 0) > time.monotonic())}\n"


def _ask_for(kube, name, count, port):
    """With a port to scrape, through an Autoscaler with `busy`. Otherwise through a hand-written HPA."""
    demand, target = promql(count, 1), {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    spec = {"scaleTargetRef": target, "maxReplicas": _HIGH, "behavior": behavior()}
    if port:
        signals = [demand, {"name": "tasks", "scrape": {"metric": "tasks_running", "port": port}}]
        kube.apply(resource("Autoscaler", name, spec | {"signals": signals, "busy": {"signal": "tasks"}}), _NAMESPACE)
        return
    kube.apply(resource("Metric", name, {key: demand[key] for key in ("connectionRef", "prometheus")}), _NAMESPACE)
    external = {"metric": {"name": name}, "target": {"type": "AverageValue", "averageValue": "1"}}
    hpa = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": name}}
    kube.apply(hpa | {"spec": spec | {"metrics": [{"type": "External", "external": external}]}}, _NAMESPACE)


def _play(kube, tasks, name, seed, rounds, port, arrivals):
    """The tasks that were started, and the seconds that each scale-down took."""
    rng, started, took = random.Random(seed), 0, []
    kube.create(workloads.deployment(name, _HIGH, ANNOTATIONS), _NAMESPACE)
    for _ in range(rounds):
        _ask_for(kube, name, _HIGH, port)
        eventually(lambda: len(tasks.pods(name)) == _HIGH, 120)
        with tasks.lock:  # each round starts alike, however soon the last one ended
            tasks.ends |= dict.fromkeys(tasks.pods(name), 0)
        started += sum(tasks.start(name, rng) for _ in range(_WORKING))
        began = time.monotonic()
        _ask_for(kube, name, _LOW, port)
        while len(tasks.pods(name)) > _LOW:
            if time.monotonic() > began + 600:
                raise TimeoutError(f"{name} did not scale down within ten minutes")
            time.sleep(0.1)
            if arrivals and rng.random() < 0.1 / _SECONDS_BETWEEN_ARRIVALS:
                started += tasks.start(name, rng)
        took.append(time.monotonic() - began)
    return started, took


def _measure(sandbox, count, rounds):
    kube, tasks = sandbox.control_plane.client(), Tasks()
    prometheus = {"prometheus": {"url": sandbox.env["prometheus"]}, "refreshInterval": "1s"}
    kube.apply(resource("Connection", "prom", prometheus), _NAMESPACE)
    threading.Thread(target=tasks.follow, args=(kube,), daemon=True).start()
    cases = [(scaler, arrivals) for arrivals in (False, True) for scaler in ("hpa", "busy")]
    with ModelServers(kube, _NAMESPACE) as servers, ThreadPoolExecutor(len(cases) * count) as pool:
        servers.pages, plays = tasks, {}
        for scaler, arrivals in cases:
            case, port = f"{scaler}-{'arrivals' if arrivals else 'quiet'}", servers.port if scaler == "busy" else None
            plays[case] = [
                pool.submit(_play, kube, tasks, f"{case}-{seed}", seed, rounds, port, arrivals) for seed in range(count)
            ]
        for case, futures in plays.items():
            results = [future.result() for future in futures]
            took = [seconds for _, times in results for seconds in times]
            cut, started = sum(name.startswith(case) for name in tasks.cut), sum(each for each, _ in results)
            print(
                f"{case}: {len(took)} scale-downs cut {cut} of {started} tasks; median {statistics.median(took):.0f} s"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=int, default=5, help="Deployments for each case, which run side by side")
    parser.add_argument("--rounds", type=int, default=4, help="scale-downs of each")
    count, rounds = vars(parser.parse_args()).values()
    options = SandboxOptions(without=["kafka"])
    with tempfile.TemporaryDirectory(prefix="weir-busy-") as folder, Sandbox(Path(folder), options) as sandbox:
        _measure(sandbox, count, rounds)


if __name__ == "__main__":
    main()
