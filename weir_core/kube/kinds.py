"""The kinds that Weir reads and writes, and their URLs."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

Document = dict[str, Any]

POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


class Key(NamedTuple):
    namespace: str
    """Empty for a cluster-scoped object."""
    name: str

    @classmethod
    def of(cls, document: Document) -> "Key":
        metadata = document["metadata"]
        return cls(sys.intern(metadata.get("namespace", "")), metadata["name"])

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


@dataclass(frozen=True)
class Kind:
    api_version: str
    name: str
    plural: str
    namespaced: bool = True

    def path(self, namespace: str = "", name: str = "", subresource: str = "") -> str:
        scope = ("namespaces", namespace) if namespace else ()
        segments = [quote(segment, safe="") for segment in (*scope, self.plural, name, subresource) if segment]
        return "/".join((discovery_path(self.api_version), *segments))

    def document(self, key: Key, **metadata: Any) -> Document:
        """The start of an object of this kind."""
        identity = {"name": key.name, "namespace": key.namespace}
        return {"apiVersion": self.api_version, "kind": self.name, "metadata": identity | metadata}


def discovery_path(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


AUTOSCALER = Kind("weir.dev/v1alpha1", "Autoscaler", "autoscalers")
CLUSTER_CONNECTION = Kind("weir.dev/v1alpha1", "ClusterConnection", "clusterconnections", namespaced=False)
CONNECTION = Kind("weir.dev/v1alpha1", "Connection", "connections")
FLEET_AUTOSCALER = Kind("weir.dev/v1alpha1", "FleetAutoscaler", "fleetautoscalers")
JOB_SCALER = Kind("weir.dev/v1alpha1", "JobScaler", "jobscalers")
METRIC = Kind("weir.dev/v1alpha1", "Metric", "metrics")
SCALE_PROXY = Kind("weir.dev/v1alpha1", "ScaleProxy", "scaleproxies")
READING = Kind("metrics.weir.dev/v1alpha1", "Reading", "readings")
CONNECTION_CHECK = Kind("metrics.weir.dev/v1alpha1", "ConnectionCheck", "connectionchecks")

API_SERVICE = Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", namespaced=False)
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps")
CRON_JOB = Kind("batch/v1", "CronJob", "cronjobs")
DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments")
EVENT = Kind("v1", "Event", "events")
JOB = Kind("batch/v1", "Job", "jobs")
NAMESPACE = Kind("v1", "Namespace", "namespaces", namespaced=False)
POD = Kind("v1", "Pod", "pods")
ROLE = Kind("rbac.authorization.k8s.io/v1", "Role", "roles")
ROLE_BINDING = Kind("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings")
SECRET = Kind("v1", "Secret", "secrets")
SERVICE = Kind("v1", "Service", "services")
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", "serviceaccounts")
STATEFUL_SET = Kind("apps/v1", "StatefulSet", "statefulsets")
HPA = Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
POD_METRICS = Kind("metrics.k8s.io/v1beta1", "PodMetrics", "pods")
LEASE = Kind("coordination.k8s.io/v1", "Lease", "leases")
TOKEN_REVIEW = Kind("authentication.k8s.io/v1", "TokenReview", "tokenreviews", namespaced=False)
_ADMISSION = "admissionregistration.k8s.io/v1"
MUTATING_WEBHOOKS = Kind(_ADMISSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", False)
VALIDATING_WEBHOOKS = Kind(_ADMISSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", False)
ACCESS_REVIEW = Kind("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews", namespaced=False)


def controller_of(document: Document) -> Document:
    """The owner reference that controls an object, or {}."""
    return next((owner for owner in document["metadata"].get("ownerReferences") or () if owner.get("controller")), {})
