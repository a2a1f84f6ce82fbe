"""How long pods that are cut off take to be back in their EndpointSlice, once the ScaleProxy has risen."""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.load import percentile
from weir_cli.sandbox import workloads
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox
from weir_core.gates import IN_SERVICE_GATE, INJECT_GATE_LABEL

_NAMESPACE, _NAME = "default", "web"
_POLL = 0.01


def _set_up(kube, pods):
    workload = workloads.deployment(_NAME, pods)
    template = workload["spec"]["template"]
    template["metadata"]["labels"][INJECT_GATE_LABEL] = "true"
    template["spec"]["readinessGates"] = [{"conditionType": IN_SERVICE_GATE}]
    named = {"metadata": {"name": _NAME}}
    service = {"apiVersion": "v1", "kind": "Service", "spec": {"selector": {"app": _NAME}, "ports": [{"port": 80}]}}
    # With both directions disabled the HPA leaves the proxy alone, so that the benchmark can write it in its place.
    spec = {
        "scaleTargetRef": {"name": _NAME},
        "maxReplicas": pods,
        "signals": [
            {"name": "pods", "pods": {"selector": {"matchLabels": {"app": _NAME}}}, "target": {"averageValue": 1}}
        ],
        "behavior": {direction: {"selectPolicy": "Disabled"} for direction in ("scaleUp", "scaleDown")},
        "staging": {"cutoff": {"observation": "1h"}},
    }
    for manifest in (
        workload,
        service | named,
        {"apiVersion": "weir.dev/v1alpha1", "kind": "Autoscaler", "spec": spec} | named,
    ):
        kube.create(manifest, _NAMESPACE)


def _until(check):
    deadline = time.monotonic() + 60
    while not check():
        if time.monotonic() > deadline:
            raise TimeoutError("the pods did not follow the proxy within a minute")
        time.sleep(_POLL)


def _move(kube, count):
    """The seconds until that many endpoints are ready."""

    def ready():
        slices = kube.items("EndpointSlice", _NAMESPACE)
        return sum(endpoint["conditions"]["ready"] for part in slices for endpoint in part["endpoints"] or ())

    started = time.monotonic()
    kube.patch("ScaleProxy", _NAME, _NAMESPACE, {"spec": {"replicas": count}}, "scale")
    _until(lambda: ready() == count)
    return time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pods", type=int, default=10, help="half of them are cut off")
    parser.add_argument("--rounds", type=int, default=20)
    pods, rounds = vars(parser.parse_args()).values()
    with tempfile.TemporaryDirectory(prefix="weir-cutoff-") as folder, Sandbox(Path(folder), SandboxOptions()) as box:
        kube, delays = box.control_plane.client(), []
        _set_up(kube, pods)
        _until(lambda: kube.get("HorizontalPodAutoscaler", _NAME, _NAMESPACE))
        _move(kube, pods)
        first = {pod["metadata"]["uid"] for pod in kube.items("Pod", _NAMESPACE)}
        for _ in range(rounds):
            _move(kube, pods // 2)
            time.sleep(1)  # so that each round starts from rest
            delays.append(_move(kube, pods))
        new = {pod["metadata"]["uid"] for pod in kube.items("Pod", _NAMESPACE)} - first
    figures = f"median {percentile(delays, 0.5):.2f} s, p95 {percentile(delays, 0.95):.2f} s, worst {max(delays):.2f} s"
    print(f"{pods - pods // 2} of {pods} pods back in service, {rounds} times: {figures}; {len(new)} new pods")


if __name__ == "__main__":
    main()
