"""The readiness gate, for a new pod that asks for it."""

from controller.admission.verdict import Verdict
from controller.settings import ControllerSettings
from weir_core.gates import IN_SERVICE_GATE, INJECT_GATE_LABEL
from weir_core.kube.kinds import Document


def review_pod(request: Document, settings: ControllerSettings) -> Verdict:
    pod = request["object"]
    if request["operation"] != "CREATE" or (pod["metadata"].get("labels") or {}).get(INJECT_GATE_LABEL) != "true":
        return Verdict()
    gates, gate = pod["spec"].get("readinessGates") or [], {"conditionType": IN_SERVICE_GATE}
    if gate in gates:
        return Verdict()
    # A pod whose gate nobody sets is never Ready.
    if not settings.enable_cutoff or (settings.namespaces and request["namespace"] not in settings.namespaces):
        return Verdict(warnings=(f"the readiness gate {IN_SERVICE_GATE} is left out, since Weir cannot set it here",))
    path, value = ("/spec/readinessGates/-", gate) if gates else ("/spec/readinessGates", [gate])
    return Verdict(patch=({"op": "add", "path": path, "value": value},))
