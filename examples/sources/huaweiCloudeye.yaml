# Workers that follow Huawei Cloud Eye.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: cloud-eye}
spec:
  huaweiCloudeye:
    url: https://ces.cn-north-4.myhuaweicloud.com
    projectId: {value: 0123456789abcdef0123456789abcdef}
    accessKey: {secretKeyRef: {name: huawei-login, key: ak}}
    secretKey: {secretKeyRef: {name: huawei-login, key: sk}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: cloud-eye-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cloud-eye-workers}
  minReplicas: 1
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: cloud-eye}
    huaweiCloudeye:
      namespace: SYS.ELB
      metricName: mb_l7_qps
      dimensions: [{name: lbaas_instance_id, value: 5e052238-0346-4cb0-86ea-92d9f33e29d2}]
    target: {averageValue: 100}
