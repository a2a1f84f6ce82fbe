# Workers that follow Temporal.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: temporal}
spec:
  temporal:
    address: shop.a1b2c.tmprl.cloud:7233
    namespace: shop.a1b2c
    tls: {}
    apiKey: {secretKeyRef: {name: temporal-login, key: key}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: temporal-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: temporal-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: temporal}
    temporal:
      taskQueue: orders
      awakeWhileRunning: orders
    target: {averageValue: 5}
