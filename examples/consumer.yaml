# Scale the Deployment `orders` on its consumer group's lag, down to zero when there is nothing to read.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: main}
spec:
  kafka:
    bootstrapServers: [kafka.kafka.svc:9092]
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: orders}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orders}
  maxReplicas: 30
  idle: {replicas: 0, after: 5m}
  signals:
  - name: backlog
    connectionRef: {name: main}
    kafka: {consumerGroup: orders, topics: [orders]}
    target: {averageValue: 1000}
  fallback: {replicas: 4, after: 60s}
