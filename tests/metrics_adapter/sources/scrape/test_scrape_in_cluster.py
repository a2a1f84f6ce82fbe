"""`scrape` against the real API server and HPA controller, with stand-ins at the pods' addresses."""

import asyncio
import json
from collections import Counter
from pathlib import Path

import pytest
import yaml

from metrics_adapter.sources.scrape.driver import ScrapeSource, TargetScrape
from tests.metrics_adapter.sources.harness import until
from tests.support.cluster import ApiError
from tests.support.model_servers import ANNOTATIONS, ModelServers, vllm_page
from tests.support.team import promql
from tests.support.waiting import eventually
from weir_cli.sandbox.workloads import HOLD, deployment
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.autoscaler import ScaleTargetRef
from weir_core.sources.scrape import PRESETS

pytestmark = pytest.mark.servers("sandbox")

EXAMPLE = Path(__file__).parents[4] / "examples/sources/scrape.yaml"


@pytest.fixture
def servers(team):
    with ModelServers(team.cluster, team.namespace) as running:
        yield running


def requests(servers):
    return {"name": "requests", "scrape": {"preset": "vllm", "port": servers.port}, "target": {"averageValue": 4}}


def shown(team, holds):
    """Wait until the first signal of the Reading is as `holds` wants it."""

    def signal():
        found = team.reading()["signals"][0]
        assert holds(found), json.dumps(found)
        return found

    return eventually(signal)


def values(signal):
    return {pod["name"]: pod.get("value") for pod in signal.get("pods", ())}


def test_it_scales_on_the_targets_own_pods_and_one_that_is_broken_holds_the_count(team, servers):
    team.deploy(1, "other", ANNOTATIONS)
    team.deploy(1, annotations=ANNOTATIONS)
    (other,) = eventually(lambda: [name for name in pod_names(team) if name.startswith("other")])
    (first,) = eventually(lambda: [name for name in pod_names(team) if name.startswith("app")])
    servers.pages |= {other: vllm_page(1000), first: vllm_page(waiting=7, running=5)}

    team.autoscale(requests(servers))
    team.reaches(3)
    eventually(lambda: team.reading().get("replicas") == 3)
    signal = shown(team, lambda it: it.get("value") == 12 and Counter(values(it).values()) == {12: 1, 0: 2})
    assert (signal["unit"], values(signal)[first]) == ("requests", 12)
    team.serves("app.requests", 12, selector=f"pod={first}")

    broken = next(name for name in values(signal) if name != first)
    servers.pages[broken] = 500
    named = {"reason": "UpstreamError", "message": f"pod {broken}: port {servers.port} answered HTTP 500; check path"}
    shown(team, lambda it: any(note["message"].startswith(named["message"]) for note in it.get("notes", ())))
    servers.pages[first] = vllm_page()
    signal = shown(team, lambda it: it.get("value") == 0 and it["wish"] == 3 and values(it)[broken] is None)
    assert (signal["atLeast"], team.replicas()) == (True, 3)

    del servers.pages[broken]
    team.reaches(1)


def pod_names(team):
    return [pod["metadata"]["name"] for pod in team.cluster.items("Pod", team.namespace)]


def test_the_examples_gateway_wakes_it_and_a_running_request_keeps_it_awake(team, servers):
    spec = next(each for each in yaml.safe_load_all(EXAMPLE.read_text()) if each["kind"] == "Autoscaler")["spec"]
    own, gateway = spec["signals"]
    own["scrape"]["port"] = servers.port

    def gateway_sees(rate):
        query = gateway["prometheus"] | {"query": f"vector({rate})"}
        signal = gateway | {"connectionRef": {"name": "prom"}, "prometheus": query}
        team.autoscale(own, signal, minReplicas=spec["minReplicas"], idle=spec["idle"] | {"after": "1s"})

    servers.default = vllm_page(running=1)
    team.deploy(0, annotations=ANNOTATIONS)
    gateway_sees(0)
    assert not shown(team, lambda it: it.get("value") == 0)["awake"]

    gateway_sees(0.01)
    shown(team, lambda it: it.get("value") == 1)
    gateway_sees(0)
    eventually(lambda: [each["awake"] for each in team.reading()["signals"]] == [True, False])
    assert team.replicas() == 1

    servers.default = vllm_page()
    team.reaches(0)


def test_a_missing_target_port_or_metric_is_named(team, servers):
    def fails(reason, text):
        shown(team, lambda it: it.get("error", {}).get("reason") == reason and text in it["error"]["message"])

    def scrape(**query):
        team.autoscale({"name": "jobs", "scrape": query, "target": {"averageValue": 1}})

    scrape(metric="jobs", port="metrics")
    fails("TargetNotFound", "Deployment app")
    workload = deployment("app", 1, ANNOTATIONS | {HOLD: "true"})
    workload["spec"]["template"]["spec"]["containers"][0]["ports"] = [{"name": "http", "containerPort": servers.port}]
    team.cluster.create(workload, team.namespace)
    fails("Warming", "has not started")
    (pod,) = pod_names(team)
    team.patch("Pod", {"metadata": {"annotations": {HOLD: None}}}, pod)
    fails("PortNotFound", f"pod {pod}: it declares no TCP port metrics")
    scrape(metric="jobs", port="http")
    fails("MetricNotFound", f"pod {pod}: its page has no metric jobs")


def test_the_api_server_refuses_what_cannot_work(team):
    signal = {"name": "requests", "scrape": {"preset": "vllm"}, "target": {"averageValue": 4}}
    for spec in ({"minReplicas": 0}, {"idle": {"after": "1m"}}):
        with pytest.raises(ApiError, match="scrape cannot wake"):
            team.autoscale(signal, **spec)
    with pytest.raises(ApiError, match="a Metric has none"):
        team.apply("Metric", "own", {"scrape": {"preset": "vllm"}})
    with pytest.raises(ApiError, match="metric needs a port"):
        team.autoscale(signal | {"scrape": {"metric": "jobs"}})

    assert team.autoscale(signal, promql(0), minReplicas=0)
    assert team.autoscale(signal, minReplicas=2, idle={"replicas": 1, "after": "1m"})


def test_each_missing_right_is_named(team, sandbox, cluster):
    namespace, plane = team.namespace, sandbox.control_plane
    team.deploy(0)
    kubeconfig = plane.write_kubeconfig(namespace, cluster.token("default", namespace))

    async def gives(holds):
        kube, results = await Kube.connect(kubeconfig, agent="test"), []
        source = ScrapeSource(kube, Discovery(kube), AddressPolicy(), {})
        source.watch(TargetScrape(namespace, ScaleTargetRef(name="app"), PRESETS["vllm"]), 1, results.append)
        try:
            return await until(lambda: next(filter(holds, results), None), 60)
        finally:
            await source.close()
            await kube.close()

    def refusal(text):
        return asyncio.run(gives(lambda result: text in getattr(result, "message", ""))).reason

    assert refusal("may not get deployments/scale") == "AccessDenied"
    cluster.kubectl("-n", namespace, "create", "role", "half", "--verb=get,list", "--resource=pods,deployments/scale")
    cluster.kubectl(
        "-n", namespace, "create", "rolebinding", "half", "--role=half", f"--serviceaccount={namespace}:default"
    )
    assert refusal("may not list and watch pods") == "AccessDenied"
