# Consumers of a queue on a pair of Solace brokers.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: solace}
spec:
  solace:
    url: https://solace-0.solace.messaging.svc:1943
    fallbackUrls: ["https://solace-1.solace.messaging.svc:1943"]
    basicAuth:
      username: {value: weir}
      password: {secretKeyRef: {name: solace-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: solace-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: solace-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: orders
    connectionRef: {name: solace}
    solace: {vpn: shop, queue: orders}
    target: {averageValue: 100}
