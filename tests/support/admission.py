"""Writing through the admission webhook, which in the sandbox sees only namespaces with `SELECTED`."""

from tests.support.team import promql, resource
from tests.support.waiting import eventually
from weir_core.gates import INJECT_GATE_LABEL

SELECTED = {"weir.dev/admission": "true"}
OFFICE = {"name": "office", "start": "0 7 * * 1-5", "end": "0 21 * * *", "minReplicas": 2}
NOWHERE = OFFICE | {"timeZone": "Mars/Olympus"}


def autoscaler(name="app", target="app", **spec):
    ref = {} if "connector" in spec else {"scaleTargetRef": {"name": target}}
    return resource("Autoscaler", name, ref | {"maxReplicas": 5, "signals": [promql(100)]} | spec)


def pod(name, label="true", **spec):
    metadata = {"name": name, "labels": {INJECT_GATE_LABEL: label} if label else {}}
    spec = {"containers": [{"name": "main", "image": "sandbox"}]} | spec
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def write(cluster, namespace, manifest, *, dry_run=False):
    """Applies it, and returns the response, whatever its status."""
    path = cluster.path(manifest["kind"], manifest["metadata"]["name"], namespace)
    query = "?fieldManager=sandbox&force=true" + "&dryRun=All" * dry_run
    return cluster.web.request("PATCH", path + query, manifest, {"Content-Type": "application/apply-patch+yaml"})


def refusal(cluster, namespace, manifest, **options):
    response = write(cluster, namespace, manifest, **options)
    assert 'webhook "resources.weir.dev" denied' in response.text.replace("\\", ""), response.text
    return response.json()["message"]


def warning(cluster, namespace, manifest, **options):
    """It must be allowed. Empty if nothing is said."""
    response = write(cluster, namespace, manifest, **options)
    assert response.ok, response.text
    return response.headers.get("warning", "")


def wait_until_checked(cluster, namespace):
    eventually(lambda: refusal(cluster, namespace, autoscaler("probe", schedules=[NOWHERE]), dry_run=True), 30)
