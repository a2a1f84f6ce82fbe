# Workers that follow a JetStream consumer.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: nats}
spec:
  nats:
    servers: [nats.queues.svc:4222]
    credentials: {secretKeyRef: {name: nats-login, key: weir.creds}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: nats-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: nats-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: nats}
    nats: {stream: ORDERS, consumer: packers}
    target: {averageValue: 10}
