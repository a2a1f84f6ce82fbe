# Consumers of an event hub that keep their checkpoints in Blob Storage.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: event-hubs}
spec:
  azureEventHubs:
    connectionString: {secretKeyRef: {name: event-hubs-login, key: hubs}}
    checkpointStore:
      connectionString: {secretKeyRef: {name: event-hubs-login, key: storage}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: event-hubs-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: event-hubs-workers}
  minReplicas: 0
  maxReplicas: 32
  signals:
  - name: backlog
    connectionRef: {name: event-hubs}
    azureEventHubs: {eventHub: orders, consumerGroup: mail, container: checkpoints}
    target: {averageValue: 64}
