"""The names by which a pod takes part in a cutoff."""

# A pod that lists this readiness gate is Ready only while the controller holds the condition true.
IN_SERVICE_GATE = "weir.dev/in-service"
# A pod with this label, set to "true", asks for the gate. The controller watches only such pods.
INJECT_GATE_LABEL = "weir.dev/inject-readiness-gate"
