{{- $rules := .Values.rules }}
{{- if and (include "weir.registers" (list . "resource")) (not (or $rules.resource $rules.existing)) }}
  {{- fail "apiServices.resource needs rules.resource, or rules.existing with resourceRules" }}
{{- end }}
{{- if and (include "weir.hasRules" .) (not $rules.existing) }}
{{- /* The pods carry no checksum of it: the adapter reloads it, and a restart would cost its warm signals. */}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weir.metadata" (list . "rules") | nindent 2 }}
data:
  config.yaml: |
    {{- dict "rules" $rules.custom "externalRules" $rules.external "resourceRules" $rules.resource | toYaml | nindent 4 }}
{{- end }}
