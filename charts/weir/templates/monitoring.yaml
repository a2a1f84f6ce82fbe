{{- if .Values.serviceMonitor.enabled }}
{{- range $server := list "adapter" "controller" }}
{{- $this := list $ $server }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "weir.metadata" (list $ (printf "%s-metrics" $server)) | nindent 2 }}
    app.kubernetes.io/component: {{ $server }}
spec:
  clusterIP: None
  selector:
    {{- include "weir.selector" $this | nindent 4 }}
  ports:
  - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "weir.extendedMetadata" (list $ $server $.Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "weir.selector" $this | nindent 6 }}
  endpoints:
  - port: metrics
    interval: {{ $.Values.serviceMonitor.interval }}
    # So that `namespace` stays the Autoscaler's, and does not become Weir's.
    honorLabels: true
    {{- if eq $server "adapter" }}
    scheme: https
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      serverName: {{ $.Release.Name }}-adapter.{{ $.Release.Namespace }}.svc
      ca:
        secret: {name: {{ include "weir.tlsSecret" $ }}, key: ca.crt}
    {{- end }}
{{- end }}
{{- end }}

{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "weir.extendedMetadata" (list . "alerts" .Values.alerts.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}

{{- if .Values.dashboards.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weir.extendedMetadata" (list . "dashboards" .Values.dashboards.labels) | nindent 2 }}
  {{- with .Values.dashboards.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
data:
  {{- (.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
