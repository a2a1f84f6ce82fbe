{{- if .Values.networkPolicy.enabled }}
{{- range $server := list "adapter" "controller" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "weir.metadata" (list $ $server) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "weir.selector" (list $ $server) | nindent 6 }}
  policyTypes: [Ingress{{ if $.Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
  - ports: [{port: metrics}]
    {{- with $.Values.networkPolicy.metricsFrom }}
    from: {{ toJson . }}
    {{- end }}
  {{- if or (eq $server "adapter") $.Values.webhook.enabled }}
  - ports: [{port: {{ ternary "https" "webhook" (eq $server "adapter") }}}]
    {{- with $.Values.networkPolicy.apiServerFrom }}
    from: {{ toJson . }}
    {{- end }}
  {{- end }}
  {{- with $.Values.networkPolicy.egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
