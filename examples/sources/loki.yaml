# Workers that follow Loki.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: loki}
spec:
  loki:
    url: http://loki-gateway.logging.svc
    headers: [{name: X-Scope-OrgID, value: shop}]
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: loki-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: loki-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: loki}
    loki:
      query: sum(rate({app="shop"} |= "order placed" [2m]))
      onEmpty: Zero
    target: {averageValue: 5}
