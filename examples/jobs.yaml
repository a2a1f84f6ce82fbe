# One Job for each video that waits in a Redis list, and never more than 20 at once.
# The chart's jobs.enabled must be set.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: video-queue, namespace: shop}
spec:
  redis:
    addresses: [redis.shop.svc:6379]
  refreshInterval: 2s
---
apiVersion: weir.dev/v1alpha1
kind: JobScaler
metadata: {name: transcode, namespace: shop}
spec:
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: video-queue}
    redis: {key: videos}
    target: {averageValue: 1}
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 3600
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: main, image: example.com/shop/transcode:1.4}
