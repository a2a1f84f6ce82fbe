# Workers that follow New Relic.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: new-relic}
spec:
  newRelic:
    account: {value: "1234567"}
    apiKey: {secretKeyRef: {name: new-relic-login, key: key}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: new-relic-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: new-relic-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: new-relic}
    newRelic:
      query: SELECT latest(waiting) FROM MailQueue SINCE 5 minutes ago
    target: {averageValue: 100}
