# Workers that follow a Graphite series.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: graphite}
spec:
  graphite:
    url: https://graphite.monitoring.svc
    basicAuth:
      username: {value: weir}
      password: {secretKeyRef: {name: graphite-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: graphite-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: graphite-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: graphite}
    graphite: {query: "sumSeries(shop.mail.*.waiting)", window: 3m}
    target: {averageValue: 100}
