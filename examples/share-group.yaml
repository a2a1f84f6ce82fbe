# Scale the Deployment `render` so that no record of its share group waits over a minute. The topic's partitions set no limit.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: main}
spec:
  kafka:
    bootstrapServers: [kafka.kafka.svc:9092]
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: render}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: render}
  maxReplicas: 40
  signals:
  - name: backlog
    connectionRef: {name: main}
    kafka: {shareGroup: render, topics: [render]}
    target: {maxDelay: 60s}
