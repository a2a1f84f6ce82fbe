# Workers that follow the waiting documents of a MongoDB collection.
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
  - name: waiting
    connectionRef: {name: mongodb}
    mongodb: {database: shop, collection: jobs, filter: '{"state": "waiting"}'}
    target: {averageValue: 10}
