# Chrome nodes of a Selenium Grid, each with room for one session.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: grid}
spec:
  seleniumGrid:
    url: http://selenium-router.testing.svc:4444/graphql
    basicAuth:
      username: {value: weir}
      password: {secretKeyRef: {name: grid-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: grid-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: grid-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: sessions
    connectionRef: {name: grid}
    seleniumGrid: {browserName: chrome, platformName: linux}
    target: {averageValue: 1}
