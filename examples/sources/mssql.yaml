# Workers that follow SQL Server.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: mssql}
spec:
  mssql:
    host: shop.database.windows.net
    database: shop
    username: {value: weir}
    password: {secretKeyRef: {name: mssql-login, key: password}}
    tls: {}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: mssql-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mssql-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: mssql}
    mssql:
      query: SELECT COUNT(*) FROM jobs WHERE state IN ('queued', 'running')
    target: {averageValue: 10}
