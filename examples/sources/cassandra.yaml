# Workers that follow a count of rows in Cassandra.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: cassandra}
spec:
  cassandra:
    addresses: ["cassandra.data.svc:9042"]
    keyspace: shop
    consistency: LOCAL_QUORUM
    login:
      username: {value: weir}
      password: {secretKeyRef: {name: cassandra-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: cassandra-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cassandra-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: waiting
    connectionRef: {name: cassandra}
    cassandra: {query: "SELECT count(*) FROM jobs WHERE queue = 'mail'"}
    target: {averageValue: 100}
