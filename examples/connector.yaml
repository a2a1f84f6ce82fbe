# Scale the tasks of the sink `s3-archive` on its lag, and the Connect workers on the tasks wanted of them.
# Apply it in `kafka`, the namespace of Connect's Service. From any other, use a ClusterConnection.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: main}
spec:
  kafka:
    bootstrapServers: [kafka.kafka.svc:9092]
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: connect}
spec:
  kafkaConnect:
    url: http://connect.kafka.svc:8083
    kafkaRef: {name: main}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: archive}
spec:
  connector: {connectionRef: {name: connect}, name: s3-archive}
  maxReplicas: 16
  signals:
  - {name: backlog, kafka: {}, target: {averageValue: 10000}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: connect}
  maxReplicas: 12
  signals:
  - {name: tasks, connectionRef: {name: connect}, kafkaConnect: {}, target: {averageValue: 4}}
