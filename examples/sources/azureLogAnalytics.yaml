# Workers that follow a query in Azure Log Analytics.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: log-analytics}
spec:
  azureLogAnalytics:
    workspaceId: {value: 00000000-0000-0000-0000-000000000000}
    entra:
      tenantId: {value: contoso.onmicrosoft.com}
      clientId: {secretKeyRef: {name: azure-login, key: id}}
      clientSecret: {secretKeyRef: {name: azure-login, key: secret}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: log-analytics-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: log-analytics-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: log-analytics}
    azureLogAnalytics:
      query: AppRequests | where TimeGenerated > ago(5m) | count
    target: {averageValue: 1000}
