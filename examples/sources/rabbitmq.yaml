# Workers that follow one queue by AMQP, and several by the management API.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: rabbitmq}
spec:
  rabbitmq:
    urlFrom: {secretKeyRef: {name: rabbitmq-login, key: url}}   # amqp://USER:PASSWORD@HOST:5672/VHOST
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: rabbitmq-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rabbitmq-workers}
  minReplicas: 1    # scaling to zero takes the management API, which shows unacknowledged messages
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: rabbitmq}
    rabbitmq: {queue: mail}
    target: {averageValue: 20}
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: rabbitmq-management}
spec:
  rabbitmq:
    url: https://rabbitmq.queues.svc:15671
    vhost: shop
    username: {value: weir}
    password: {secretKeyRef: {name: rabbitmq-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: rabbitmq-management-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rabbitmq-management-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: rabbitmq-management}
    rabbitmq: {queuePattern: '^mail\.', combine: Sum}
    target: {averageValue: 20}
