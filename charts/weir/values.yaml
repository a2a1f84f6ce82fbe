# The API that Weir's HPAs read. A cluster has one owner for each, so choose `custom` beside KEDA or Datadog, and
# `external` beside prometheus-adapter. Beside both, `none` makes no HPAs and allows only Preview.
metricsApi: external

# The shared metrics APIs to register: true, false, or null for only the one that `metricsApi` needs.
# Weir's own metrics.weir.dev is always registered.
apiServices:
  external: null
  custom: null

crds:
  # Install and upgrade the CRDs with the release. Uninstalling keeps them, and so your resources.
  install: true

# Address ranges that Connections may reach although they are denied by default, such as loopback.
allowCidrs: []

imagePullSecrets: []

adapter:
  replicas: 2
  image:
    repository: weir-adapter
    tag: ""  # the chart's appVersion
    pullPolicy: IfNotPresent
  extraArgs: []
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

controller:
  replicas: 1
  image:
    repository: weir-controller
    tag: ""
    pullPolicy: IfNotPresent
  extraArgs: []
  resources:
    requests: {cpu: 50m, memory: 128Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# How kube-apiserver reaches the adapter. ExternalName is for an adapter that runs outside the cluster.
service:
  type: ClusterIP
  port: 443
  externalName: ""

# The adapter's serving certificate, in PEM, valid for RELEASE-adapter.NAMESPACE.svc. Give all three or none.
# With none, the chart makes one and keeps it across upgrades. `helm template` cannot see the one in the cluster,
# so a tool that renders the chart that way should give its own.
tls:
  ca: ""
  cert: ""
  key: ""
