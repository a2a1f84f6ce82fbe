# Consumers of a Pulsar subscription.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: pulsar}
spec:
  pulsar:
    url: https://pulsar-broker.messaging.svc:8443
    bearerToken: {secretKeyRef: {name: pulsar-login, key: token}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: pulsar-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pulsar-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: orders
    connectionRef: {name: pulsar}
    pulsar: {topic: "persistent://shop/sales/orders", subscription: billing}
    target: {averageValue: 100}
