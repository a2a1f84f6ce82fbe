# A vLLM server that scales on its own requests, sleeps after 15 quiet minutes, and wakes when its gateway is asked for it.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: prometheus}
spec:
  prometheus: {url: "http://prometheus.monitoring.svc:9090"}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: llama}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: llama}
  minReplicas: 0
  maxReplicas: 8
  idle: {after: 15m}
  signals:
  - name: requests
    scrape: {preset: vllm}
    target: {averageValue: 24}
  # The requests that Traefik got in the last minute. The high target leaves the count to the signal above.
  - name: gateway
    connectionRef: {name: prometheus}
    prometheus:
      query: |
        sum(
          (traefik_router_requests_total{service=~"models-llama-.*"}
            unless traefik_router_requests_total{service=~"models-llama-.*"} offset 1m)
          or increase(traefik_router_requests_total{service=~"models-llama-.*"}[1m])
        )
      onEmpty: Zero
    target: {averageValue: 1M}
