"""The names by which a pod takes part in a cutoff, and in `busy`."""

# A pod that lists this readiness gate is Ready only while the controller holds the condition true.
IN_SERVICE_GATE = "weir.dev/in-service"
# A pod with this label, set to "true", asks for the gate. The controller watches only such pods.
INJECT_GATE_LABEL = "weir.dev/inject-readiness-gate"

# On a pod that is cut off: the Autoscaler that did it, and the deletion cost that the pod had before, if any.
CUT_OFF_BY = "weir.dev/cut-off-by"
COST_BEFORE = "weir.dev/deletion-cost-before"

# On a pod that `busy` has put first in the order of deletion: when, in seconds since the epoch. COST_BEFORE is set too.
MARKED_AT_LABEL = "weir.dev/marked-at"
