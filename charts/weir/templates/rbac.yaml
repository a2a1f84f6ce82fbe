# The adapter only reads.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "weir.clusterMetadata" (list . "adapter") | nindent 2 }}
rules:
- apiGroups: [weir.dev]
  resources: [autoscalers, metrics, connections, clusterconnections, scaleproxies]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [secrets, namespaces]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
- apiGroups: [kafka.strimzi.io]
  resources: [kafkaconnectors]
  verbs: [get]
# To measure native metrics for connectors and previews, as the HPA controller would.
- apiGroups: ["", metrics.k8s.io]
  resources: [pods]
  verbs: [list]
- apiGroups: [external.metrics.k8s.io, custom.metrics.k8s.io]
  resources: ["*"]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "weir.clusterMetadata" (list . "adapter") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-adapter
subjects:
- kind: ServiceAccount
  name: {{ .Release.Name }}-adapter
  namespace: {{ .Release.Namespace }}
---
# TokenReviews and SubjectAccessReviews.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "weir.clusterMetadata" (list . "adapter-auth-delegator") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
- kind: ServiceAccount
  name: {{ .Release.Name }}-adapter
  namespace: {{ .Release.Namespace }}
---
# The front proxy's CA and header names.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: kube-system
  {{- include "weir.clusterMetadata" (list . "adapter-authentication-reader") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
subjects:
- kind: ServiceAccount
  name: {{ .Release.Name }}-adapter
  namespace: {{ .Release.Namespace }}
---
# The controller writes HPAs, proxies, statuses and replica counts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "weir.clusterMetadata" (list . "controller") | nindent 2 }}
rules:
- apiGroups: [weir.dev]
  resources: [autoscalers, connections, clusterconnections]
  verbs: [get, list, watch]
- apiGroups: [weir.dev]
  # Autoscalers themselves only for the finalizer of restoreOnDelete.
  resources: [autoscalers, autoscalers/status, scaleproxies/status]
  verbs: [patch]
- apiGroups: [weir.dev]
  resources: [autoscalers/finalizers]
  verbs: [update]
- apiGroups: [weir.dev]
  resources: [scaleproxies]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: ["*"]
  resources: ["*/scale"]
  verbs: [get, patch]
# To name a second writer from a workload's managedFields.
- apiGroups: [apps]
  resources: [deployments, statefulsets, replicasets]
  verbs: [get]
- apiGroups: [kafka.strimzi.io]
  resources: [kafkaconnectors]
  verbs: [get]
# To see when new Connect workers are ready.
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
- apiGroups: [""]
  resources: [secrets, namespaces]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [metrics.weir.dev]
  resources: [readings]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "weir.clusterMetadata" (list . "controller") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-controller
subjects:
- kind: ServiceAccount
  name: {{ .Release.Name }}-controller
  namespace: {{ .Release.Namespace }}
---
# One controller leads.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "weir.metadata" (list . "leader-election") | nindent 2 }}
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "weir.metadata" (list . "leader-election") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name }}-leader-election
subjects:
- kind: ServiceAccount
  name: {{ .Release.Name }}-controller
  namespace: {{ .Release.Namespace }}
---
# For the HPA controller.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "weir.clusterMetadata" (list . "metrics-reader") | nindent 2 }}
rules:
- apiGroups: [external.metrics.k8s.io, custom.metrics.k8s.io]
  resources: ["*"]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "weir.clusterMetadata" (list . "metrics-reader") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-metrics-reader
subjects:
- kind: ServiceAccount
  name: horizontal-pod-autoscaler
  namespace: kube-system
---
# Whoever may view a namespace may view its Weir resources.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "weir.clusterMetadata" (list . "view") | nindent 2 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [weir.dev]
  resources: [autoscalers, metrics, connections, scaleproxies]
  verbs: [get, list, watch]
- apiGroups: [metrics.weir.dev]
  resources: [readings]
  verbs: [get, list]
---
# ScaleProxies are left out: they are the controller's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "weir.clusterMetadata" (list . "edit") | nindent 2 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [weir.dev]
  resources: [autoscalers, metrics, connections]
  verbs: [create, update, patch, delete, deletecollection]
---
# Bind this to Prometheus. The adapter's /metrics holds every namespace's values.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "weir.clusterMetadata" (list . "metrics-scraper") | nindent 2 }}
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
