# Workers that follow the unfinished rows of a PostgreSQL table.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: postgresql}
spec:
  postgresql:
    host: postgresql.data.svc
    database: shop
    username: {value: weir}
    password: {secretKeyRef: {name: postgresql-login, key: password}}
    tls: {ca: {configMapKeyRef: {name: postgresql-ca, key: ca.crt}}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: postgresql-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: postgresql-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: unfinished
    connectionRef: {name: postgresql}
    postgresql: {query: "SELECT count(*) FROM jobs WHERE state IN ('waiting', 'running')"}
    target: {averageValue: 10}
