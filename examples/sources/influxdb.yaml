# Workers that follow InfluxDB.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: influxdb}
spec:
  influxdb:
    url: https://influxdb.monitoring.svc:8086
    token: {secretKeyRef: {name: influxdb-login, key: token}}
    organization: {value: shop}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: influxdb-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: influxdb-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: influxdb}
    influxdb:
      query: |
        from(bucket: "mail") |> range(start: -5m)
          |> filter(fn: (r) => r._measurement == "queue" and r._field == "waiting") |> last()
    target: {averageValue: 100}
