"""The chart with its default values, on a bare control plane."""

import base64

import pytest
from cryptography import x509

from tests.support.cluster import Cluster
from weir_cli.sandbox.options import Component, SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox
from weir_cli.sandbox.weir import chart_directory

EXTERNAL = "v1beta1.external.metrics.k8s.io"
CUSTOM = {"v1beta1.custom.metrics.k8s.io", "v1beta2.custom.metrics.k8s.io"}
READINGS = "v1alpha1.metrics.weir.dev"


@pytest.fixture(scope="module")
def bare_cluster(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("chart"), SandboxOptions(without=list(Component))) as sandbox:
        yield Cluster(sandbox)


@pytest.fixture
def cluster(bare_cluster):
    yield bare_cluster
    bare_cluster.helm("uninstall", "weir", "--ignore-not-found")
    bare_cluster.delete("APIService", EXTERNAL)


def install(cluster, *flags, check=True):
    return cluster.helm("upgrade", "--install", "weir", chart_directory(), *flags, check=check)


def api_services(cluster):
    found = cluster.items("APIService", labels="app.kubernetes.io/instance=weir")
    return {service["metadata"]["name"]: service["spec"] for service in found}


def certificate(encoded):
    return x509.load_pem_x509_certificate(base64.b64decode(encoded))


def test_the_certificate_is_trusted_and_kept_across_upgrades_and_the_crds_outlive_the_release(cluster):
    install(cluster)
    assert api_services(cluster).keys() == {READINGS, EXTERNAL}
    secret = cluster.get("Secret", "weir-adapter-tls", "default")["data"]
    serving = certificate(secret["tls.crt"])
    names = serving.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert names.get_values_for_type(x509.DNSName) == ["weir-adapter.default.svc"]

    install(cluster, "--set=metricsApi=custom")
    assert api_services(cluster).keys() == {READINGS, *CUSTOM}
    assert cluster.get("Secret", "weir-adapter-tls", "default")["data"] == secret
    for spec in api_services(cluster).values():
        serving.verify_directly_issued_by(certificate(spec["caBundle"]))

    cluster.helm("uninstall", "weir")
    assert api_services(cluster) == {}
    assert "deletionTimestamp" not in cluster.get("CustomResourceDefinition", "autoscalers.weir.dev")["metadata"]


def test_another_adapters_api_is_not_taken_over(cluster):
    theirs = {"namespace": "keda", "name": "keda-metrics", "port": 443}
    priorities = {"groupPriorityMinimum": 100, "versionPriority": 100}
    cluster.create(
        {
            "apiVersion": "apiregistration.k8s.io/v1",
            "kind": "APIService",
            "metadata": {"name": EXTERNAL},
            "spec": {"group": "external.metrics.k8s.io", "version": "v1beta1", "service": theirs, **priorities},
        }
    )

    refused = install(cluster, check=False)
    assert refused.returncode != 0
    assert f"{EXTERNAL} is served by keda/keda-metrics" in refused.stderr

    install(cluster, "--set=metricsApi=custom")
    assert cluster.get("APIService", EXTERNAL)["spec"]["service"] == theirs


def test_the_pods_meet_the_restricted_security_standard(cluster):
    cluster.patch(
        "Namespace", "default", None, {"metadata": {"labels": {"pod-security.kubernetes.io/warn": "restricted"}}}
    )
    manifests = cluster.helm("template", "weir", chart_directory(), "--set=crds.install=false").stdout

    assert cluster.kubectl("apply", "--dry-run=server", "--filename=-", stdin=manifests).stderr == ""
