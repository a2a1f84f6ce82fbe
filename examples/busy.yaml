# Scale the Deployment `encoder` on its queue, and remove no pod in the middle of a video, for up to two hours.
# Install the chart with busy.enabled=true.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: encoder-prom}
spec:
  prometheus: {url: "http://prometheus.monitoring.svc:9090"}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: encoder}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: encoder}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: videos
    connectionRef: {name: encoder-prom}
    prometheus: {query: 'sum(videos_unfinished)'}
    target: {averageValue: 1}
  - name: encoding
    scrape: {metric: videos_in_progress, port: 9100}
  busy: {signal: encoding, maxWait: 2h}
