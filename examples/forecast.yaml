# Have the replicas of `web` ready five minutes before the day's load. It needs the chart value forecastJobs.enabled.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: prom}
spec:
  prometheus: {url: "http://prometheus.monitoring.svc:9090"}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: storefront}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: storefront}
  minReplicas: 2
  maxReplicas: 20
  signals:
  - name: requests
    connectionRef: {name: prom}
    prometheus: {query: 'sum(rate(http_requests_total{app="storefront"}[2m]))'}
    target: {averageValue: 100}
    forecast: {lead: 5m}
