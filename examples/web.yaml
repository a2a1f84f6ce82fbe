# Scale the Deployment `web` on requests and CPU, with a higher floor in office hours.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: prom}
spec:
  prometheus: {url: "http://prometheus.monitoring.svc:9090"}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 20
  signals:
  - name: requests
    connectionRef: {name: prom}
    prometheus: {query: 'sum(rate(http_requests_total{app="web"}[2m]))'}
    target: {averageValue: 100}
  metrics:
  - type: Resource
    resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
  schedules:
  - {name: office, start: "0 7 * * 1-5", end: "0 21 * * *", timeZone: Europe/Paris, minReplicas: 5}
