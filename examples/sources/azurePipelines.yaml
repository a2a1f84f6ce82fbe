# One agent for each job of a pool in Azure Pipelines.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: pipelines}
spec:
  azurePipelines:
    url: https://dev.azure.com/contoso
    personalAccessToken: {secretKeyRef: {name: devops-login, key: token}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: pipelines-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pipelines-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: pipelines}
    azurePipelines: {poolName: linux, demands: [docker, maven]}
    target: {averageValue: 1}
