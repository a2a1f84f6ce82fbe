# Amazon MSK with IAM, shared with the namespaces labelled team=shop. Not tried on the real service.
#
# With no accessKeyId, Weir starts from the AWS identity of the adapter's pod, which must be allowed to assume the role.
apiVersion: weir.dev/v1alpha1
kind: ClusterConnection
metadata: {name: msk}
spec:
  kafka:
    bootstrapServers:
    - b-1.main.abc123.c2.kafka.eu-west-1.amazonaws.com:9098
    - b-2.main.abc123.c2.kafka.eu-west-1.amazonaws.com:9098
    tls: {}
    sasl:
      mechanism: AWS_MSK_IAM
      aws:
        region: eu-west-1
        roleArn: arn:aws:iam::123456789012:role/weir-msk
  allow:
  - namespaceSelector: {matchLabels: {team: shop}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: payments, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: payments}
  maxReplicas: 30
  signals:
  - name: backlog
    connectionRef: {kind: ClusterConnection, name: msk}
    kafka: {consumerGroup: orders, topics: [orders]}
    target: {averageValue: 1000}
