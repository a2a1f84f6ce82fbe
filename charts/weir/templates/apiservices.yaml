{{- $cure := "A cluster has one owner for each metrics API. Choose the other API with metricsApi and apiServices, or remove that adapter first; docs/from-prometheus-adapter.md shows how to switch with no gap." }}
{{- /* Each is (version, group, versionPriority). The HPA controller uses the version with the highest priority. */}}
{{- $apis := list (list "v1alpha1" "metrics.weir.dev" 100) }}
{{- $shared := dict
  "external" (list (list "v1beta1" "external.metrics.k8s.io" 100))
  "resource" (list (list "v1beta1" "metrics.k8s.io" 100))
  "custom" (list (list "v1beta2" "custom.metrics.k8s.io" 200) (list "v1beta1" "custom.metrics.k8s.io" 100)) }}
{{- range $api, $versions := $shared }}
  {{- if include "weir.registers" (list $ $api) }}
    {{- /* `helm template` and Argo CD cannot look an APIService up, but Argo CD passes the cluster's API versions. */}}
    {{- $served := $.Capabilities.APIVersions }}
    {{- range $versions }}
      {{- $version := printf "%s/%s" (index . 1) (index . 0) }}
      {{- if and ($served.Has $version) (not ($served.Has "metrics.weir.dev/v1alpha1")) (not (lookup "v1" "Namespace" "" "kube-system")) }}
        {{- fail (printf "%s is already served, and not by Weir. %s" $version $cure) }}
      {{- end }}
    {{- end }}
    {{- $apis = concat $apis $versions }}
  {{- end }}
{{- end }}

{{- $service := printf "%s/%s-adapter" .Release.Namespace .Release.Name }}
{{- range $apis }}
{{- $name := printf "%s.%s" (index . 0) (index . 1) }}
{{- with lookup "apiregistration.k8s.io/v1" "APIService" "" $name }}
  {{- $owner := printf "%s/%s" (dig "spec" "service" "namespace" "" .) (dig "spec" "service" "name" "" .) }}
  {{- if ne $owner $service }}
    {{- fail (printf "APIService %s is served by %s. %s" $name $owner $cure) }}
  {{- end }}
{{- end }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ $name }}
  labels:
    {{- include "weir.labels" $ | nindent 4 }}
  {{- if eq (include "weir.tlsMode" $) "issued" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $service }}
  {{- end }}
spec:
  version: {{ index . 0 }}
  group: {{ index . 1 }}
  versionPriority: {{ index . 2 }}
  groupPriorityMinimum: 100
  service:
    namespace: {{ $.Release.Namespace }}
    name: {{ $.Release.Name }}-adapter
    port: {{ int $.Values.service.port }}
  {{- /* Otherwise the controller or cert-manager sets it. */}}
  {{- with $.Values.tls.ca }}
  caBundle: {{ b64enc . }}
  {{- end }}
{{- end }}
