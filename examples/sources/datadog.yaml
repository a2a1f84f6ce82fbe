# Workers that follow Datadog.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: datadog}
spec:
  datadog:
    url: https://api.datadoghq.com
    apiKey: {secretKeyRef: {name: datadog-login, key: apiKey}}
    appKey: {secretKeyRef: {name: datadog-login, key: appKey}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: datadog-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: datadog-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: datadog}
    datadog:
      query: "sum:shop.mail.waiting{env:production}"
      window: 2m
    target: {averageValue: 100}
