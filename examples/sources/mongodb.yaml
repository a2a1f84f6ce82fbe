# Workers that follow the unfinished documents of a MongoDB collection.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: mongodb}
spec:
  mongodb:
    connectionString: {secretKeyRef: {name: mongodb-login, key: uri}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: mongodb-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mongodb-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: unfinished
    connectionRef: {name: mongodb}
    mongodb: {database: shop, collection: jobs, filter: '{"state": {"$in": ["waiting", "running"]}}'}
    target: {averageValue: 10}
