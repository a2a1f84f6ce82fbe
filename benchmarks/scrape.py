"""What `scrape` costs the adapter with many pods and large pages, beside parsing each page. Exits with 1 on a miss."""

import argparse
import asyncio
import json
import multiprocessing
import resource
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import uvloop
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.brokers import retry
from benchmarks.report import Row, table
from benchmarks.usage import cpu_seconds, resident_mib
from weir_cli.sandbox import pod_status, workloads
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox
from weir_cli.sandbox.web import WebClient
from weir_core.sources.scrape import SOURCE

_NAMESPACE, _NAME = "default", "llama"
_WITHOUT = ("kafka", "prometheus", "pod-runner", "controller", "kube-controller-manager")
_METRIC = f"/apis/external.metrics.k8s.io/v1beta1/namespaces/{_NAMESPACE}/{_NAME}.requests"
_RATE = 333


def _page(size):
    """Mostly histograms, like vLLM's. Each pod shows 3 requests."""
    labels = 'engine="0",model_name="meta-llama/Llama-3.1-8B-Instruct"'
    lines = [f'vllm:request_latency_{n // 20}_seconds_bucket{{{labels},le="{n % 20}.0"}} {n}.0\n' for n in range(size)]
    lines = lines[: size // len(lines[0])]
    gauges = [f"vllm:num_requests_{name}{{{labels}}} {count}.0\n" for name, count in (("waiting", 1), ("running", 2))]
    return "".join([*lines, *gauges])


def _serve(addresses, port, page):
    reply = f"HTTP/1.1 200 OK\r\nContent-Length: {len(page)}\r\n\r\n{page}".encode()

    class Pod(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport = transport

        def data_received(self, data):
            self.transport.write(reply * data.count(b"\r\n\r\n"))

    async def serve():
        servers = [await asyncio.get_running_loop().create_server(Pod, address, port) for address in addresses]
        await servers[0].serve_forever()

    uvloop.run(serve())


def _add_pods(kube, addresses):
    workload = workloads.deployment(_NAME, len(addresses))
    template = workload["spec"]["template"]
    kube.create(workload, _NAMESPACE)
    kube.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}, _NAMESPACE)

    def add(address):
        name = f"{_NAME}-{address.replace('.', '-')}"
        manifest = {"apiVersion": "v1", "kind": "Pod", **template, "metadata": template["metadata"] | {"name": name}}
        kube.patch("Pod", name, _NAMESPACE, pod_status.running(kube.create(manifest, _NAMESPACE), address), "status")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, addresses))


def _measure(box, question, value, seconds):
    """The adapter's cores and memory at rest, and then its answers under load, once it serves `value`."""
    plane, pid = box.control_plane, box.processes.pids()["adapter"]
    adapter = WebClient(box.weir.url("adapter"), plane.authority.cert, plane.admin_token)
    signal = {"name": "requests", "target": {"averageValue": 1}} | question
    spec = {"scaleTargetRef": {"name": _NAME}, "maxReplicas": 10_000, "signals": [signal]}
    manifest = {"apiVersion": "weir.dev/v1alpha1", "kind": "Autoscaler", "metadata": {"name": _NAME}, "spec": spec}
    plane.client().apply(manifest, _NAMESPACE)
    reading = f"/apis/metrics.weir.dev/v1alpha1/namespaces/{_NAMESPACE}/readings"
    retry(lambda: [each["signals"][0].get("value") for each in adapter.get(reading).json()["items"]] == [value])
    before, seen = cpu_seconds(pid), []
    for _ in range(seconds * 5):
        time.sleep(0.2)
        seen.append(adapter.get(reading).json()["items"][0]["signals"][0])
    cores = (cpu_seconds(pid) - before) / seconds
    flags = {"ca": plane.authority.cert, "cert": plane.front_proxy.cert, "key": plane.front_proxy.key}
    flags |= {"path": _METRIC, "seconds": seconds, "rate": _RATE}
    command = [sys.executable, "-m", "benchmarks.load", adapter.url, *(f"--{k}={v}" for k, v in flags.items())]
    return cores, resident_mib(pid), seen, json.loads(subprocess.check_output(command))


def _cores_to_parse(page, pods):
    started = time.process_time()
    for _ in range(10):
        list(text_string_to_metric_families(page))
    return (time.process_time() - started) / 10 * pods / SOURCE.refresh_interval


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pods", type=int, default=1000)
    parser.add_argument("--page-bytes", type=int, default=100_000)
    parser.add_argument("--seconds", type=int, default=10, help="of each of the four measurements")
    pods, size, seconds = vars(parser.parse_args()).values()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    page, addresses = _page(size), list(islice(pod_status.LOOPBACK_ADDRESSES, pods))
    with socket.create_server(("127.0.0.1", 0)) as reserved, tempfile.TemporaryDirectory(prefix="weir-") as folder:
        port = reserved.getsockname()[1]
        multiprocessing.Process(target=_serve, args=(addresses, port, page), daemon=True).start()
        with Sandbox(Path(folder), SandboxOptions(without=_WITHOUT)) as box:
            _add_pods(box.control_plane.client(), addresses)
            nothing = {"pods": {"selector": {"matchLabels": {"app": "none"}}}}
            bare_cores, bare_memory, _, bare = _measure(box, nothing, 0, seconds)
            cores, memory, seen, load = _measure(box, {"scrape": {"preset": "vllm", "port": port}}, 3 * pods, seconds)
    latency, usual = load["latencyMs"], bare["latencyMs"]
    parsing = f"prometheus_client's parser alone would take {_cores_to_parse(page, pods):.1f}"
    rows = [
        Row("Adapter's CPU", cores, "cores", bare_cores, ("<", 0.5), parsing),
        Row("Adapter's memory", memory, "MiB", bare_memory),
        Row("Oldest value", max(each.get("ageSeconds", 0) for each in seen), "s", target=("<=", 2)),
        Row("Values that missed a pod", sum(each.get("value") != 3 * pods for each in seen), target=("<=", 0)),
        Row(f"p50 at {_RATE} requests a second", latency["p50"], "ms", usual["p50"]),
        Row(f"p99 at {_RATE} requests a second", latency["p99"], "ms", usual["p99"], ("<", max(20, 4 * usual["p99"]))),
        Row("Failed requests", load["failed"], target=("<=", 0)),
    ]
    print(table(f"{pods:,} pods with pages of {len(page):,} bytes, beside the same adapter with no scrape", rows))
    return int(any(row.missed for row in rows))


if __name__ == "__main__":
    sys.exit(main())
