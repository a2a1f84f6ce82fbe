# Amazon Managed Service for Prometheus, with a namespace's own keys. Not tried on the real service.
#
# The keys need sts:AssumeRole on the role, and the role needs aps:QueryMetrics on the workspace.
apiVersion: v1
kind: Secret
metadata:
  name: aws
  namespace: shop
  labels: {weir.dev/readable: "true"}
stringData:
  access-key-id: REPLACE-ME
  secret-access-key: REPLACE-ME
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: amp, namespace: shop}
spec:
  prometheus:
    url: https://aps-workspaces.eu-west-1.amazonaws.com/workspaces/ws-12345678-abcd-1234-abcd-123456789012
    aws:
      region: eu-west-1
      roleArn: arn:aws:iam::123456789012:role/weir-query
      externalId: shop
      accessKeyId: {secretKeyRef: {name: aws, key: access-key-id}}
      secretAccessKey: {secretKeyRef: {name: aws, key: secret-access-key}}
  refreshInterval: 30s
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 20
  signals:
  - name: requests
    connectionRef: {name: amp}
    prometheus: {query: 'sum(rate(http_requests_total{app="web"}[2m]))'}
    target: {averageValue: 100}
