"""The webhook as the chart installs it, under each provider of its certificate."""

import json
import ssl

import pytest
import yaml

from tests.support.admission import NOWHERE, autoscaler, pod, refusal, wait_until_checked, warning
from tests.support.cluster import WebClient
from tests.support.commands import run
from tests.support.release import HOME, local_process
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory
from weir_core.kube.secrets import encoded

pytestmark = pytest.mark.servers("install")

ON = {"webhook": {"enabled": True}, "cutoff": {"enabled": True}}
CONFIGURATIONS = ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
HOSTS = [f"weir-{service}.{HOME}.svc" for service in ("adapter", "webhook")]


def install(release, **values):
    service = {"type": "ExternalName", "externalName": "localhost", "port": release.ports["webhook"]}
    release.install(ON | {"webhook": {"enabled": True, "service": service}} | values)
    eventually(lambda: release.cluster.knows("Autoscaler"))


def with_webhook(release, server, container):
    command, variables = local_process(release, server, container)
    return command, variables | {"WEIR_WEBHOOK_ADDRESS": f"127.0.0.1:{release.ports['webhook']}"}


def served(release):
    """The certificate that a new connection gets."""
    return ssl.get_server_certificate(("127.0.0.1", release.ports["webhook"]), timeout=5)


def doctor(cluster, code):
    checks = json.loads(run(cluster.sandbox, "weir", "doctor", "-o", "json", code=code))["checks"]
    return next(check for check in checks if check["subject"] == "Webhook")


def test_the_controller_keeps_the_bundles_and_the_token_through_a_renewal_and_an_upgrade(cluster, release, namespace):
    values = {"tls": {"lifetime": "30s"}}
    install(release, **values)
    release.start(with_webhook)
    wait_until_checked(cluster, namespace)
    first = served(release)
    install(release, logLevel="debug", **values)

    def renewed():
        try:
            refusal(cluster, namespace, autoscaler(schedules=[NOWHERE]))
        except AssertionError as error:
            pytest.fail(str(error))
        return served(release) != first

    eventually(renewed)
    assert cluster.create(pod("asks"), namespace)["spec"]["readinessGates"]
    assert doctor(cluster, 0)["status"] == "ok"
    cluster.sandbox.processes.stop("controller")
    assert "let a faulty Autoscaler pass" in doctor(cluster, 1)["message"]
    wrong = encoded(cluster.sandbox.control_plane.authority.cert.read_text())
    patch = [{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": wrong}]
    cluster.call("PATCH", cluster.path(CONFIGURATIONS[1], "weir-webhook"), patch, "application/json-patch+json")
    assert "caBundle of MutatingWebhookConfiguration" in doctor(cluster, 1)["message"]


def test_a_replica_that_does_not_lead_serves_and_takes_a_given_certificate_anew(cluster, release, namespace):
    authority = cluster.sandbox.control_plane.authority

    def given():
        pair = authority.issue("given", hosts=HOSTS)
        return {"ca": authority.cert.read_text(), "cert": pair.cert.read_text(), "key": pair.key.read_text()}

    install(release, tls=given())
    holder = {"holderIdentity": "another", "leaseDurationSeconds": 3600, "renewTime": "2100-01-01T00:00:00.000000Z"}
    lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "weir-controller"}}
    cluster.apply(lease | {"spec": holder}, HOME)
    try:
        release.start(with_webhook, leads=False)
        wait_until_checked(cluster, namespace)
        assert warning(cluster, namespace, autoscaler()) == ""
        assert "already scaled" in refusal(cluster, namespace, autoscaler("second"))
        metrics = WebClient(f"http://127.0.0.1:{release.ports['controller.metrics']}").get("/metrics").text
        assert "weir_controller_leader 0.0" in metrics

        install(release, tls=(tls := given()))
        eventually(lambda: served(release) == tls["cert"])
        wait_until_checked(cluster, namespace)
    finally:
        cluster.delete("Lease", "weir-controller", HOME)


def rendered(cluster, values):
    text = json.dumps({"crds": {"install": False}} | values)
    manifests = cluster.helm("template", "weir", chart_directory(), "--values", "-", stdin=text).stdout
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(manifests) if each}


def rights(objects):
    rules = objects["ClusterRole", "weir-webhook"]["rules"]
    assert all(rule["resourceNames"] == ["weir-webhook"] for rule in rules)
    return {rule["resources"][0].removesuffix("webhookconfigurations"): set(rule["verbs"]) for rule in rules}


def test_nothing_of_it_is_rendered_by_default(cluster):
    assert "webhook" not in json.dumps(list(rendered(cluster, {"networkPolicy": {"enabled": True}}).values()))


def test_cert_manager_is_asked_for_both_names_and_fills_both_bundles(cluster):
    values = ON | {"tls": {"certManager": {"enabled": True}}, "networkPolicy": {"enabled": True}, "namespaces": ["a"]}

    objects = rendered(cluster, values)

    certificate = objects["Certificate", "weir-adapter"]["spec"]
    container = objects["Deployment", "weir-controller"]["spec"]["template"]["spec"]["containers"][0]
    assert "weir-webhook.default.svc" in certificate["dnsNames"]
    assert f"--webhook-tls-secret={certificate['secretName']}" in container["args"]
    assert {"ports": [{"port": "webhook"}]} in objects["NetworkPolicy", "weir-controller"]["spec"]["ingress"]
    for kind in CONFIGURATIONS:
        found = objects[kind, "weir-webhook"]
        assert found["metadata"]["annotations"] == {"cert-manager.io/inject-ca-from": "default/weir-adapter"}
        assert found["webhooks"][0]["namespaceSelector"]["matchExpressions"][0]["values"] == ["a"]
    assert rights(objects) == {"validating": {"list", "watch", "patch"}}
    with_token = rendered(cluster, values | {"webhook": {"enabled": True, "token": "x" * 16}})
    assert rights(with_token) == {"validating": {"list", "watch"}}


def test_no_pod_passes_through_it_where_the_controller_cannot_set_the_gate(cluster):
    objects = rendered(cluster, {"webhook": {"enabled": True}})

    assert [kind for kind, _ in objects if kind in CONFIGURATIONS] == ["ValidatingWebhookConfiguration"]
    assert rights(objects).keys() == {"validating"}
