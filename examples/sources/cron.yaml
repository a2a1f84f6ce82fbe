# Three Jobs run side by side each night, and one that ends is replaced.
apiVersion: weir.dev/v1alpha1
kind: JobScaler
metadata: {name: reindex}
spec:
  maxReplicas: 10
  signals:
  - name: night
    cron: {start: "0 1 * * *", end: "0 5 * * *", timeZone: Europe/Paris, value: 3}
    target: {averageValue: 1}
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: main, image: reindex}]
