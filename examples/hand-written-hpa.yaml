# An HPA of your own on Weir's metrics. It uses the Connections of consumer.yaml and web.yaml, and no controller.
apiVersion: weir.dev/v1alpha1
kind: Metric
metadata: {name: checkout-rps}
spec:
  connectionRef: {name: prom}
  prometheus: {query: 'sum(rate(checkouts_total[2m]))'}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: checkout}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
  maxReplicas: 10
  metrics:
  - type: External
    external:
      metric: {name: checkout-rps}
      target: {type: AverageValue, averageValue: "50"}
  - type: External
    external:
      metric:
        name: kafka-consumer-lag
        selector: {matchLabels: {connection: main, group: checkout}}
      target: {type: AverageValue, averageValue: "1000"}
