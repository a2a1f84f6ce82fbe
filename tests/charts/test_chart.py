"""`helm install`, `upgrade` and `uninstall` on the real API server, with the servers running as the chart runs them."""

import json
import shutil

import pytest
import yaml

from tests.support.cluster import Cluster, deployment
from tests.support.commands import run
from tests.support.release import HOME
from tests.support.stand_ins import define
from tests.support.team import READINGS, promql, resource
from tests.support.waiting import consistently, eventually
from weir_cli.charts import chart_directory
from weir_core.kube.secrets import decoded, encoded, texts_of

pytestmark = pytest.mark.servers("install")

EXTERNAL = "v1beta1.external.metrics.k8s.io"
CUSTOM = {"v1beta1.custom.metrics.k8s.io", "v1beta2.custom.metrics.k8s.io"}
OWN = "v1alpha1.metrics.weir.dev"
EVERYTHING = {name: {"enabled": True} for name in ("networkPolicy", "serviceMonitor", "alerts", "dashboards")}


def autoscale(cluster, namespace):
    """A Deployment that should go to 3."""
    eventually(lambda: cluster.knows("Autoscaler") and cluster.knows("Connection"))
    cluster.apply(resource("Connection", "prom", {"prometheus": {"url": cluster.sandbox.prometheus.url}}), namespace)
    cluster.apply(deployment("app"), namespace)
    spec = {"scaleTargetRef": {"name": "app"}, "maxReplicas": 5, "signals": [promql(300)]}
    cluster.apply(resource("Autoscaler", "app", spec), namespace)


def serving_secret(cluster):
    return texts_of(cluster.get("Secret", "weir-adapter-tls", HOME) or {})


def doctor(cluster, *flags, code=0):
    checks = json.loads(run(cluster.sandbox, "weir", "doctor", "-o", "json", *flags, code=code))["checks"]
    return {check["subject"]: check for check in checks if check["status"] != "ok"}


def test_install_upgrade_and_uninstall(cluster, release, make_namespace, tmp_path):
    older = shutil.copytree(chart_directory(), tmp_path / "older")
    definition = yaml.safe_load((older / "definitions/autoscalers.yaml").read_text())
    del definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["fallback"]
    (older / "definitions/autoscalers.yaml").write_text(yaml.safe_dump(definition))
    namespace = make_namespace()

    release.install(chart=older)
    release.start()
    autoscale(cluster, namespace)
    eventually(lambda: cluster.replicas("app", namespace) == 3)
    assert release.api_services().keys() == {OWN, EXTERNAL}
    assert doctor(cluster, "-A") == {}
    secret, stored = serving_secret(cluster), cluster.get("Autoscaler", "app", namespace)

    release.install({"apiServices": {"custom": True}})
    schema = cluster.get("CustomResourceDefinition", "autoscalers.weir.dev")["spec"]["versions"][0]["schema"]
    assert "fallback" in schema["openAPIV3Schema"]["properties"]["spec"]["properties"]
    assert cluster.get("Autoscaler", "app", namespace)["spec"] == stored["spec"]
    assert decoded(release.api_services()[OWN]["caBundle"]) == secret["ca.crt"]
    eventually(lambda: release.api_services().keys() == {OWN, EXTERNAL, *CUSTOM})
    eventually(
        lambda: {decoded(api.get("caBundle", "")) for api in release.api_services().values()} == {secret["ca.crt"]}
    )
    assert (release.api_services().keys(), serving_secret(cluster)) == ({OWN, EXTERNAL, *CUSTOM}, secret)

    release.uninstall()
    eventually(lambda: release.api_services() == {})
    assert cluster.get("Autoscaler", "app", namespace), "the CRDs outlive the release"
    eventually(lambda: not serving_secret(cluster))
    cluster.delete("Namespace", namespace)
    eventually(lambda: cluster.get("Namespace", namespace) is None, 90)
    assert "not installed" in doctor(cluster, code=1)["Installation"]["message"]


def test_the_certificate_renews_itself_and_no_request_fails_meanwhile(cluster, release):
    release.install({"tls": {"lifetime": "30s"}})
    release.start()
    first = eventually(lambda: cluster.raw(f"{READINGS}/readings").ok and serving_secret(cluster))

    def renewed():
        response = cluster.raw(f"{READINGS}/readings")
        if not response.ok:
            pytest.fail(response.text)
        return serving_secret(cluster)["tls.crt"] != first["tls.crt"]

    eventually(renewed)
    consistently(renewed, 8)  # past the first one's end
    assert cluster.sandbox.log("adapter").count("loaded a serving certificate") >= 2
    assert "expires" in doctor(cluster)["Certificate"]["message"]


def test_in_namespaced_mode_it_has_no_rights_elsewhere(cluster, release, make_namespace):
    inside, outside = make_namespace(), make_namespace()
    release.install({"namespaces": [inside]})
    release.start()

    for namespace in (outside, inside):
        autoscale(cluster, namespace)

    eventually(lambda: cluster.replicas("app", inside) == 3)
    assert "status" not in cluster.get("Autoscaler", "app", outside)
    assert doctor(cluster, "-n", inside) == {}
    for server in ("adapter", "controller"):
        client = Cluster(cluster.sandbox, release.token(server))
        statuses = [client.raw(cluster.path("Secret", None, where)).status for where in (inside, outside, None)]
        assert statuses == [200, 403, 403]


def test_doctor_names_what_is_broken_and_the_cure(cluster, release):
    release.install({"controller": {"replicas": 1}})
    release.start()
    cluster.delete("ClusterRoleBinding", "weir-controller")
    cluster.sandbox.processes.stop("controller")
    wrong = cluster.sandbox.control_plane.authority.cert.read_text()
    cluster.patch("APIService", OWN, None, {"spec": {"caBundle": encoded(wrong)}})

    found = eventually(lambda: (found := doctor(cluster, code=1)) and "Adapter" in found and found)

    assert f"caBundle of APIService {OWN}" in found["Certificate"]["message"]
    assert "helm upgrade" in found["RBAC of the controller"]["cure"]
    assert "nobody holds Lease" in found["Controller"]["message"]
    cluster.sandbox.processes.stop("adapter")
    cluster.patch("APIService", OWN, None, {"spec": {"caBundle": None}})
    eventually(lambda: f"APIService {OWN}" in (found := doctor(cluster, code=1)) and "caBundle" in found)


def test_another_adapters_api_is_not_taken_over(cluster, release):
    theirs = {"namespace": "keda", "name": "keda-metrics", "port": 443}
    spec = {"group": "external.metrics.k8s.io", "version": "v1beta1", "service": theirs}
    manifest = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": EXTERNAL}}
    cluster.create(manifest | {"spec": spec | {"groupPriorityMinimum": 100, "versionPriority": 100}})
    as_argo_cd = ("template", "weir", chart_directory(), "--api-versions", "external.metrics.k8s.io/v1beta1")

    assert f"{EXTERNAL} is served by keda/keda-metrics" in release.install(check=False).stderr
    assert "already served, and not by Weir" in cluster.helm(*as_argo_cd, check=False).stderr

    release.install({"metricsApi": "custom"})
    assert cluster.get("APIService", EXTERNAL)["spec"]["service"] == theirs
    cluster.helm(*as_argo_cd, "--api-versions", "metrics.weir.dev/v1alpha1")


def rendered(cluster, values, check=True):
    return cluster.helm("template", "weir", chart_directory(), "--values", "-", stdin=json.dumps(values), check=check)


@pytest.mark.parametrize("tls", [{}, {"certManager": {"enabled": True}}], ids=["by the controller", "by cert-manager"])
def test_every_option_renders_the_same_each_time_and_meets_the_restricted_standard(cluster, tls):
    for group, kinds in {
        "monitoring.coreos.com": ("ServiceMonitor", "PrometheusRule"),
        "cert-manager.io": ("Issuer", "Certificate"),
    }.items():
        for kind in kinds:
            define(cluster, group, "v1", kind, f"{kind.lower()}s")
    restricted = {"metadata": {"labels": {"pod-security.kubernetes.io/warn": "restricted"}}}
    cluster.patch("Namespace", "default", None, restricted)
    values = EVERYTHING | {"tls": tls, "crds": {"install": False}}

    manifests = rendered(cluster, values).stdout

    assert manifests == rendered(cluster, values).stdout
    assert "PRIVATE KEY" not in manifests
    assert cluster.kubectl("apply", "--dry-run=server", "--filename=-", stdin=manifests).stderr == ""
    objects = {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(manifests) if each}
    assert objects["PodDisruptionBudget", "weir-adapter"]["spec"]["maxUnavailable"] == 1
    assert len(objects["ConfigMap", "weir-dashboards"]["data"]) == 3
    if tls:
        secret = objects["Certificate", "weir-adapter"]["spec"]["secretName"]
        container = objects["Deployment", "weir-adapter"]["spec"]["template"]["spec"]["containers"][0]
        assert f"--tls-secret={secret}" in container["args"]
        annotations = json.loads(objects["ConfigMap", "weir-apiservices"]["data"][OWN])["metadata"]["annotations"]
        assert annotations["cert-manager.io/inject-ca-from"] == "default/weir-adapter"


def test_an_umbrella_charts_registry_and_pull_secrets_are_used(cluster):
    values = {"global": {"imageRegistry": "mirror.example", "imagePullSecrets": ["pull"]}, "crds": {"install": False}}
    values |= {"controller": {"image": {"repository": "own.example/weir"}}, "forecastJobs": {"enabled": True}}

    found = yaml.safe_load_all(rendered(cluster, values).stdout)

    pods = {e["metadata"]["name"]: e["spec"]["template"]["spec"] for e in found if e and e["kind"] == "Deployment"}
    adapter, controller = (pods[f"weir-{server}"]["containers"][0] for server in ("adapter", "controller"))
    assert adapter["image"].startswith("mirror.example/weir-adapter:")
    assert controller["image"].startswith("own.example/weir:")
    assert "--forecast-image=mirror.example/weir-forecast:" in " ".join(controller["args"])
    assert pods["weir-adapter"]["imagePullSecrets"] == [{"name": "pull"}]


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"adapter": {"replica": 2}}, "'replica' not allowed"),
        ({"metricsApi": "both"}, "metricsApi"),
        ({"tls": {"cert": "x"}}, "all of tls.ca, tls.cert and tls.key"),
        ({"controller": {"replicas": 0}}, "nothing issues the adapter's certificate"),
    ],
)
def test_bad_values_are_refused_by_name(cluster, values, says):
    assert says in rendered(cluster, values, check=False).stderr
