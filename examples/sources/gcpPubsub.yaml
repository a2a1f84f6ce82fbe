# Workers for a Pub/Sub subscription.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: pubsub}
spec:
  gcpPubsub:
    serviceAccountKey: {secretKeyRef: {name: google-login, key: key.json}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: pubsub-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pubsub-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: pubsub}
    gcpPubsub: {subscription: orders}
    target: {averageValue: 10}
