# Consumers of an ActiveMQ Classic queue.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: activemq}
spec:
  activemq:
    url: http://activemq.messaging.svc:8161/api/jolokia
    basicAuth:
      username: {value: weir}
      password: {secretKeyRef: {name: activemq-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: activemq-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: activemq-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: orders
    connectionRef: {name: activemq}
    activemq: {broker: localhost, queue: orders}
    target: {averageValue: 10}
