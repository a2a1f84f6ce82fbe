# A Strimzi cluster `main`, with a TLS listener on 9093 that asks for client certificates, and a connector that
# Strimzi manages. Not tried with a real Strimzi operator.
#
# Everything is in the namespace `kafka`. Strimzi makes both Secrets, and the KafkaUser labels its own. For the CA's,
# put the label in the Kafka resource, under spec.kafka.template.clusterCaCert.metadata.labels.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: weir
  namespace: kafka
  labels: {strimzi.io/cluster: main}
spec:
  authentication: {type: tls}
  authorization:
    type: simple
    acls:
    - {resource: {type: group, name: connect-archive}, operations: [Describe]}
    - {resource: {type: topic, name: orders}, operations: [Describe, Read]}
  template:
    secret:
      metadata:
        labels: {weir.dev/readable: "true"}
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: main, namespace: kafka}
spec:
  kafka:
    bootstrapServers: [main-kafka-bootstrap.kafka.svc:9093]
    tls:
      ca: {secretKeyRef: {name: main-cluster-ca-cert, key: ca.crt}}
      cert: {secretKeyRef: {name: weir, key: user.crt}}
      key: {secretKeyRef: {name: weir, key: user.key}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: archive, namespace: kafka}
spec:
  connector:
    strimzi: {name: archive}
  maxReplicas: 16
  signals:
  - name: backlog
    connectionRef: {name: main}
    kafka: {}
    target: {averageValue: 10000}
