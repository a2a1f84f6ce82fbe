# Workers that follow a Redis list, and a consumer group of a stream behind sentinels.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: redis}
spec:
  redis:
    addresses: [redis.queues.svc:6379]
    username: {value: weir}
    password: {secretKeyRef: {name: redis-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: redis-list-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: redis-list-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: waiting
    connectionRef: {name: redis}
    redis: {key: "jobs:mail"}
    target: {averageValue: 10}
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: redis-sentinels}
spec:
  redis:
    addresses: [sentinel-0.queues.svc:26379, sentinel-1.queues.svc:26379, sentinel-2.queues.svc:26379]
    sentinel:
      master: jobs
      password: {secretKeyRef: {name: redis-login, key: sentinel-password}}
    database: 2
    username: {value: weir}
    password: {secretKeyRef: {name: redis-login, key: password}}
    tls:
      ca: {configMapKeyRef: {name: redis-ca, key: ca.crt}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: redis-stream-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: redis-stream-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: redis-sentinels}
    redis: {key: "jobs:events", consumerGroup: workers}
    target: {averageValue: 100}
