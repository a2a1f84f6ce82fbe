# Confluent Cloud, with an API key and, as an alternative, with OAuth. Not tried on the real service.
apiVersion: v1
kind: Secret
metadata:
  name: confluent
  namespace: shop
  labels: {weir.dev/readable: "true"}
stringData:
  api-key: REPLACE-ME
  api-secret: REPLACE-ME
  client-secret: REPLACE-ME
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: confluent, namespace: shop}
spec:
  kafka:
    bootstrapServers: [pkc-abc12.eu-west-1.aws.confluent.cloud:9092]
    tls: {}
    sasl:
      mechanism: PLAIN
      username: {secretKeyRef: {name: confluent, key: api-key}}
      password: {secretKeyRef: {name: confluent, key: api-secret}}
---
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: confluent-oauth, namespace: shop}
spec:
  kafka:
    bootstrapServers: [pkc-abc12.eu-west-1.aws.confluent.cloud:9092]
    tls: {}
    sasl:
      mechanism: OAUTHBEARER
      oauth:
        tokenUrl: https://login.example.com/oauth2/token
        clientId: {value: weir}
        clientSecret: {secretKeyRef: {name: confluent, key: client-secret}}
        scopes: [kafka]
        extensions: {logicalCluster: lkc-abc123, identityPoolId: pool-abcd}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: orders, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orders}
  maxReplicas: 30
  signals:
  - name: backlog
    connectionRef: {name: confluent}
    kafka: {consumerGroup: orders, topics: [orders]}
    target: {averageValue: 1000}
