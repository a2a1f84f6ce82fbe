# One proxy for every four web pods of this namespace.
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: web-proxy}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web-proxy}
  maxReplicas: 10
  signals:
  - name: web-pods
    pods:
      selector: {matchLabels: {app: web}}
    target: {averageValue: 4}
