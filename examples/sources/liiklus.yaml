# Workers that follow Liiklus.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: liiklus}
spec:
  liiklus:
    address: liiklus.messaging.svc:6565
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: liiklus-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: liiklus-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: liiklus}
    liiklus:
      topic: orders
      group: billing
    target: {averageValue: 10}
