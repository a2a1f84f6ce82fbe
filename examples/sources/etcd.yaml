# Workers that follow etcd.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: etcd}
spec:
  etcd:
    addresses: [https://etcd-0.etcd.shop.svc:2379, https://etcd-1.etcd.shop.svc:2379]
    tls: {ca: {configMapKeyRef: {name: etcd-ca, key: ca.crt}}}
    username: {value: weir}
    password: {secretKeyRef: {name: etcd-login, key: password}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: etcd-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: etcd-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: etcd}
    etcd:
      key: /queues/mail/waiting
    target: {averageValue: 100}
