{{- if not (has .Values.metricsApi (list "external" "custom" "none")) }}
  {{- fail (printf "metricsApi must be external, custom or none, not %v" .Values.metricsApi) }}
{{- end }}

{{- /* Each is (version, group, versionPriority). The HPA controller uses the version with the highest priority. */}}
{{- $apis := list (list "v1alpha1" "metrics.weir.dev" 100) }}
{{- $shared := dict
  "external" (list (list "v1beta1" "external.metrics.k8s.io" 100))
  "custom" (list (list "v1beta2" "custom.metrics.k8s.io" 200) (list "v1beta1" "custom.metrics.k8s.io" 100)) }}
{{- range $api, $versions := $shared }}
  {{- $chosen := get ($.Values.apiServices | default dict) $api }}
  {{- if not (kindIs "bool" $chosen) }}
    {{- $chosen = eq $.Values.metricsApi $api }}
  {{- end }}
  {{- if $chosen }}
    {{- $apis = concat $apis $versions }}
  {{- end }}
{{- end }}

{{- $service := printf "%s/%s-adapter" .Release.Namespace .Release.Name }}
{{- range $apis }}
{{- $name := printf "%s.%s" (index . 0) (index . 1) }}
{{- with lookup "apiregistration.k8s.io/v1" "APIService" "" $name }}
  {{- $owner := printf "%s/%s" (dig "spec" "service" "namespace" "" .) (dig "spec" "service" "name" "" .) }}
  {{- if ne $owner $service }}
    {{- fail (printf "APIService %s is served by %s, and a cluster has one owner for each metrics API. Choose the other API with metricsApi and apiServices, or remove that adapter first." $name $owner) }}
  {{- end }}
{{- end }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ $name }}
  labels:
    {{- include "weir.labels" $ | nindent 4 }}
spec:
  version: {{ index . 0 }}
  group: {{ index . 1 }}
  versionPriority: {{ index . 2 }}
  groupPriorityMinimum: 100
  service:
    namespace: {{ $.Release.Namespace }}
    name: {{ $.Release.Name }}-adapter
    port: {{ int $.Values.service.port }}
  caBundle: {{ (include "weir.tls" $ | fromJson).ca | b64enc }}
{{- end }}
