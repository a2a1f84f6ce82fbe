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

{{/* A repository that names a registry of its own keeps it. Takes (list $ IMAGE-VALUES). */}}
{{- define "weir.image" -}}
{{- $image := last . }}
{{- $registry := dig "imageRegistry" "" ((first .).Values.global | default dict) }}
{{- if and $registry (not (regexMatch "^(localhost|[^/]*[.:][^/]*)/" $image.repository)) }}{{ trimSuffix "/" $registry }}/{{ end }}
{{- $image.repository }}:{{ $image.tag | default (first .).Chart.AppVersion }}
{{- end }}

{{/* The chart's own and an umbrella chart's, which may be plain names, as JSON. */}}
{{- define "weir.imagePullSecrets" -}}
{{- $secrets := list }}
{{- range concat (.Values.imagePullSecrets | default list) (dig "imagePullSecrets" list (.Values.global | default dict) | default list) }}
  {{- $secrets = append $secrets (ternary (dict "name" .) . (kindIs "string" .)) }}
{{- end }}
{{- toJson (uniq $secrets) }}
{{- end }}

{{/* What the two Deployments' pod templates share, ending in the start of the container. Takes (list $ COMPONENT). */}}
{{- define "weir.pod" -}}
{{- $root := first . }}
{{- $values := get $root.Values (last .) -}}
metadata:
  labels:
    {{- merge (include "weir.selector" . | fromYaml) $values.podLabels | toYaml | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  serviceAccountName: {{ $root.Release.Name }}-{{ last . }}
  # Links to a Service named weir-* would be WEIR_* variables, which the servers read as settings.
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  imagePullSecrets: {{ include "weir.imagePullSecrets" $root }}
  priorityClassName: {{ $root.Values.priorityClassName | default (printf "%s-critical" $root.Release.Name) | quote }}
  {{- range $key := list "nodeSelector" "tolerations" "affinity" }}
  {{- with get $values $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- if kindIs "slice" $values.topologySpreadConstraints }}
  topologySpreadConstraints: {{ toJson $values.topologySpreadConstraints }}
  {{- else }}
  topologySpreadConstraints:
  {{- range $key := list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ $key }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "weir.selector" $ | nindent 8 }}
  {{- end }}
  {{- end }}
  {{- $volumes := $values.extraVolumes | default list }}
  {{- $mounts := $values.extraVolumeMounts | default list }}
  {{- if and (eq (last .) "adapter") (include "weir.hasRules" $root) }}
    {{- $name := $root.Values.rules.existing | default (printf "%s-rules" $root.Release.Name) }}
    {{- $volumes = append $volumes (dict "name" "weir-rules" "configMap" (dict "name" $name)) }}
    {{- $mounts = append $mounts (dict "name" "weir-rules" "mountPath" "/etc/weir/rules" "readOnly" true) }}
  {{- end }}
  {{- with $volumes }}
  volumes: {{ toJson . }}
  {{- end }}
  containers:
  - name: {{ last . }}
    image: {{ include "weir.image" (list $root $values.image) | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    resources: {{ toJson $values.resources }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    {{- with $values.extraEnv }}
    env: {{ toJson . }}
    {{- end }}
    {{- with $mounts }}
    volumeMounts: {{ toJson . }}
    {{- end }}
    command: [weir, {{ last . }}]
    args:
    - --weir-namespace={{ $root.Release.Namespace }}
    - --log-level={{ $root.Values.logLevel }}
    - --log-format={{ $root.Values.logFormat }}
    {{- range $flag, $items := dict "namespaces" $root.Values.namespaces "allow-cidr" $root.Values.allowCidrs "deny-cidr" $root.Values.denyCidrs }}
    {{- range $items }}
    - {{ printf "--%s=%s" $flag . | quote }}
    {{- end }}
    {{- end }}
{{- end }}

{{/* Who provides the serving certificate: controller, issued (by cert-manager) or given. */}}
{{- define "weir.tlsMode" -}}
{{- $tls := .Values.tls }}
{{- if or $tls.ca $tls.cert $tls.key }}
  {{- if not (and $tls.ca $tls.cert $tls.key) }}
    {{- fail "give all of tls.ca, tls.cert and tls.key, or none" }}
  {{- else if $tls.certManager.enabled }}
    {{- fail "give either tls.cert or tls.certManager.enabled, not both" }}
  {{- end }}
  {{- print "given" }}
{{- else if $tls.certManager.enabled }}
  {{- print "issued" }}
{{- else if eq (int .Values.controller.replicas) 0 }}
  {{- fail "with controller.replicas 0 nothing issues the adapter's certificate; set tls.certManager.enabled, or give tls.cert" }}
{{- else }}
  {{- print "controller" }}
{{- end }}
{{- end }}

{{/* Each provider has a Secret of its own, so that none overwrites another's. */}}
{{- define "weir.tlsSecret" -}}
{{- $mode := include "weir.tlsMode" . -}}
{{ .Release.Name }}-adapter-tls{{ if ne $mode "controller" }}-{{ $mode }}{{ end }}
{{- end }}

{{/*
A Role and its binding to a server's ServiceAccount, or with no namespace a ClusterRole.
Takes (list $ COMPONENT SUFFIX NAMESPACE RULES).
*/}}
{{- define "weir.grant" -}}
{{- $root := first . }}
{{- $namespace := index . 3 }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  {{- include "weir.clusterMetadata" (list $root (index . 2)) | nindent 2 }}
rules:
{{ toYaml (last .) }}
{{ include "weir.binding" (list $root (index . 1) (index . 2) $namespace $kind (printf "%s-%s" $root.Release.Name (index . 2))) }}
{{- end }}

{{/* Takes (list $ COMPONENT SUFFIX NAMESPACE ROLE-KIND ROLE-NAME). */}}
{{- define "weir.binding" -}}
{{- $root := first . -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "ClusterRoleBinding" "RoleBinding" (empty (index . 3)) }}
metadata:
  {{- with index . 3 }}
  namespace: {{ quote . }}
  {{- end }}
  {{- include "weir.clusterMetadata" (list $root (index . 2)) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 4 }}, name: {{ last . | quote }}}
subjects:
- {kind: ServiceAccount, name: {{ $root.Release.Name }}-{{ index . 1 }}, namespace: {{ quote $root.Release.Namespace }}}
{{- end }}

{{/* Not empty if the adapter has rules. */}}
{{- define "weir.hasRules" -}}
{{- $rules := .Values.rules }}
{{- if or .Values.prometheus.url $rules.default $rules.custom $rules.external $rules.resource $rules.existing }}yes{{ end }}
{{- end }}

{{/* Not empty if `rules.default` is true, or is null while there are rules. */}}
{{- define "weir.defaultRules" -}}
{{- if and (include "weir.hasRules" .) (ne (toString .Values.rules.default) "false") }}yes{{ end }}
{{- end }}

{{/* Not empty if the chart registers this shared API. Takes (list $ external|custom|resource). */}}
{{- define "weir.registers" -}}
{{- $values := (first .).Values }}
{{- $chosen := get ($values.apiServices | default dict) (last .) }}
{{- $ruled := dict "custom" (or (include "weir.defaultRules" (first .)) $values.rules.custom) "external" $values.rules.external }}
{{- $needed := or (eq $values.metricsApi (last .)) (get $ruled (last .)) }}
{{- if ternary $chosen $needed (kindIs "bool" $chosen) }}yes{{ end }}
{{- end }}

{{/* `weir.metadata` with more labels, which win. Takes (list $ SUFFIX LABELS). */}}
{{- define "weir.extendedMetadata" -}}
{{- mergeOverwrite (include "weir.metadata" (initial .) | fromYaml) (dict "labels" (last .)) | toYaml }}
{{- end }}
