# Workers for a Service Bus queue.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: service-bus}
spec:
  azureServiceBus:
    connectionString: {secretKeyRef: {name: service-bus-login, key: connection}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: service-bus-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: service-bus-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: service-bus}
    azureServiceBus: {queue: orders}
    target: {averageValue: 5}
