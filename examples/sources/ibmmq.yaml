# Consumers of two IBM MQ queues.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: mq}
spec:
  ibmmq:
    url: https://mq.messaging.svc:9443/ibmmq/rest/v2/admin/action/qmgr/QM1/mqsc
    basicAuth:
      username: {value: weir}
      password: {secretKeyRef: {name: mq-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: mq-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mq-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: depth
    connectionRef: {name: mq}
    ibmmq: {queues: [ORDERS.EU, ORDERS.US], operation: Sum}
    target: {averageValue: 20}
