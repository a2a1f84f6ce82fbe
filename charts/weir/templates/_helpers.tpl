{{- define "weir.labels" -}}
app.kubernetes.io/name: weir
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "weir.selector" -}}
app.kubernetes.io/name: weir
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The metadata of a cluster-scoped object named RELEASE-SUFFIX, labels last. Takes (list $ SUFFIX). */}}
{{- define "weir.clusterMetadata" -}}
name: {{ (first .).Release.Name }}-{{ last . }}
labels:
  {{- include "weir.labels" (first .) | nindent 2 }}
{{- end }}

{{/* The same in the release's namespace. */}}
{{- define "weir.metadata" -}}
namespace: {{ (first .).Release.Namespace }}
{{ include "weir.clusterMetadata" . }}
{{- end }}

{{/* What the two Deployments' pod specs share. Takes (list $ COMPONENT). */}}
{{- define "weir.pod" -}}
{{- $root := first . }}
{{- $values := get $root.Values (last .) -}}
serviceAccountName: {{ $root.Release.Name }}-{{ last . }}
# Links to a Service named weir-* would be WEIR_* variables, which the servers read as settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- with $root.Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "affinity" }}
{{- with get $values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* What their containers share, ending in a list of arguments. Takes (list $ COMPONENT). */}}
{{- define "weir.container" -}}
{{- $root := first . }}
{{- $values := get $root.Values (last .) -}}
image: "{{ $values.image.repository }}:{{ $values.image.tag | default $root.Chart.AppVersion }}"
imagePullPolicy: {{ $values.image.pullPolicy }}
resources: {{ toJson $values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
command: [weir, {{ last . }}]
args:
- --weir-namespace={{ $root.Release.Namespace }}
{{- range $root.Values.allowCidrs }}
- {{ printf "--allow-cidr=%s" . | quote }}
{{- end }}
{{- end }}

{{/*
The serving certificate as JSON with `ca`, `cert` and `key`: given, else the release's own, else new. It is worked
out once and kept, because the Secret and the APIServices must agree.
*/}}
{{- define "weir.tls" -}}
{{- if not (hasKey .Values.tls "resolved") }}
  {{- $tls := pick .Values.tls "ca" "cert" "key" }}
  {{- if or $tls.ca $tls.cert $tls.key }}
    {{- if not (and $tls.ca $tls.cert $tls.key) }}
      {{- fail "give all of tls.ca, tls.cert and tls.key, or none" }}
    {{- end }}
  {{- else }}
    {{- $data := (lookup "v1" "Secret" .Release.Namespace (printf "%s-adapter-tls" .Release.Name)).data | default dict }}
    {{- if and (get $data "ca.crt") (get $data "tls.crt") (get $data "tls.key") }}
      {{- $tls = dict "ca" (get $data "ca.crt" | b64dec) "cert" (get $data "tls.crt" | b64dec) "key" (get $data "tls.key" | b64dec) }}
    {{- else }}
      {{- $host := printf "%s-adapter.%s.svc" .Release.Name .Release.Namespace }}
      {{- $ca := genCA "weir-ca" 3650 }}
      {{- $pair := genSignedCert "weir-adapter" nil (list $host) 3650 $ca }}
      {{- $tls = dict "ca" $ca.Cert "cert" $pair.Cert "key" $pair.Key }}
    {{- end }}
  {{- end }}
  {{- $_ := set .Values.tls "resolved" $tls }}
{{- end }}
{{- toJson .Values.tls.resolved }}
{{- end }}
