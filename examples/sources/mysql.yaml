# Workers that follow the unfinished rows of a MySQL table.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: mysql}
spec:
  mysql:
    host: mysql.data.svc
    database: shop
    username: {value: weir}
    password: {secretKeyRef: {name: mysql-login, key: password}}
    tls: {ca: {configMapKeyRef: {name: mysql-ca, key: ca.crt}}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: mysql-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mysql-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: unfinished
    connectionRef: {name: mysql}
    mysql: {query: "SELECT count(*) FROM jobs WHERE state IN ('waiting', 'running')"}
    target: {averageValue: 10}
