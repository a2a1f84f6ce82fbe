# Consumers of an Artemis queue.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: artemis}
spec:
  artemis:
    url: http://artemis.messaging.svc:8161/console/jolokia
    basicAuth:
      username: {value: weir}
      password: {secretKeyRef: {name: artemis-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: artemis-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: artemis-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: orders
    connectionRef: {name: artemis}
    artemis: {broker: main, queue: orders}
    target: {averageValue: 10}
