# Workers that follow a count of documents in Elasticsearch or OpenSearch.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: search}
spec:
  elasticsearch:
    url: https://search.data.svc:9200
    basicAuth:
      username: {value: weir}
      password: {secretKeyRef: {name: search-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: search-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: search-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: waiting
    connectionRef: {name: search}
    elasticsearch:
      indexes: [jobs-*]
      query: '{"track_total_hits": true, "query": {"terms": {"state": ["waiting", "running"]}}}'
    target: {averageValue: 100}
