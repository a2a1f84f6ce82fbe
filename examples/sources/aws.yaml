# Workers that follow an SQS queue and a CloudWatch metric, and readers that follow a Kinesis stream's shards.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: aws}
spec:
  aws:
    region: eu-west-1
    accessKeyId: {secretKeyRef: {name: aws-login, key: id}}
    secretAccessKey: {secretKeyRef: {name: aws-login, key: secret}}
  refreshInterval: 30s
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: sqs-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sqs-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: aws}
    aws:
      sqs: {queueName: orders}
    target: {averageValue: 10}
  - name: checkouts
    connectionRef: {name: aws}
    aws:
      cloudWatch:
        metric:
          namespace: Shop
          name: Checkouts
          dimensions: [{name: stage, value: production}]
          statistic: Sum
        period: 1m
        window: 3m
        onEmpty: Zero
    target: {averageValue: 600}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: kinesis-readers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: kinesis-readers}
  maxReplicas: 16
  signals:
  - name: shards
    connectionRef: {name: aws}
    aws:
      kinesis: {streamName: clicks}
    target: {averageValue: 2}
