# Workers that follow a number in a JSON answer.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: jobs-api}
spec:
  http:
    url: https://jobs.shop.svc/api
    headers:
    - {name: X-API-KEY, secretKeyRef: {name: jobs-api-login, key: key}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: jobs-api-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: jobs-api-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: jobs-api}
    http:
      path: /queues?region=eu
      valueLocation: 'queues.#(name=="mail").length'
    target: {averageValue: 10}
