# No message of the RabbitMQ queue `render` should wait over two minutes, and no item of the Redis list `images` over five.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: rabbitmq}
spec:
  rabbitmq:
    url: https://rabbitmq.queues.svc:15671    # the management API, which shows the traffic
    username: {value: weir}
    password: {secretKeyRef: {name: rabbitmq-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: render}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: render}
  maxReplicas: 40
  signals:
  - name: backlog
    connectionRef: {name: rabbitmq}
    rabbitmq: {queue: render}
    target: {maxDelay: 2m, concurrency: 4}    # each pod works on four messages at once
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: redis}
spec:
  redis:
    addresses: [redis.queues.svc:6379]
---
apiVersion: weir.dev/v1alpha1
kind: JobScaler
metadata: {name: thumbnails}
spec:
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: redis}
    redis: {key: images}
    target: {maxDelay: 5m, replicaThroughput: 0.025}    # a list shows only its length; a Job takes 40 s for its item
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: main, image: example.com/shop/thumbnails:1.4}
