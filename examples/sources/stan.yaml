# Workers that follow NATS Streaming.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: stan}
spec:
  stan:
    url: http://stan.messaging.svc:8222
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: stan-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: stan-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: stan}
    stan:
      channel: orders
      durableName: billing
      queueGroup: workers
    target: {averageValue: 10}
