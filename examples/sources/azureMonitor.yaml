# Workers that follow a metric in Azure Monitor.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: azure-monitor}
spec:
  azureMonitor:
    entra:
      tenantId: {value: contoso.onmicrosoft.com}
      clientId: {secretKeyRef: {name: azure-login, key: id}}
      clientSecret: {secretKeyRef: {name: azure-login, key: secret}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: azure-monitor-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: azure-monitor-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: azure-monitor}
    azureMonitor:
      resourceId: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop/providers/Microsoft.ServiceBus/namespaces/shop
      metric: ActiveMessages
      filter: EntityName eq 'orders'
    target: {averageValue: 100}
