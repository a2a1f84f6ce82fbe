{{- /* Not system-cluster-critical, which a cluster may limit to namespaces that have a quota for it. */}}
{{- if not .Values.priorityClassName }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  {{- include "weir.clusterMetadata" (list . "critical") | nindent 2 }}
value: 1000000000
description: Weir's servers, which the workloads that they scale must not push off a full cluster.
{{- end }}
