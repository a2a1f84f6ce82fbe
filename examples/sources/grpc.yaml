# Workers whose count comes from a plug-in, which also wakes them with a push.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: plugin}
spec:
  grpc:
    address: scaler.shop.svc:9090
    tls:
      ca: {configMapKeyRef: {name: plugin-ca, key: ca.crt}}
    metadata:
    - {name: token, secretKeyRef: {name: plugin-login, key: token}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: plugin-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: plugin-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: renders
    connectionRef: {name: plugin}
    grpc:
      metadata: [{name: queue, value: renders}]
      divideByTarget: true
      push: true
    target: {averageValue: 1}
