# Workers that follow GitHub Actions.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: github}
spec:
  githubRunner:
    url: https://api.github.com
    bearerToken: {secretKeyRef: {name: github-login, key: token}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: github-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: github-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: github}
    githubRunner:
      owner: example
      repositories: [shop, billing]
      labels: [gpu]
    target: {averageValue: 1}
