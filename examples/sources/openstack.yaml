# Workers that follow OpenStack.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: openstack}
spec:
  openstack:
    url: https://keystone.example.com:5000/v3
    credentialId: {secretKeyRef: {name: openstack-login, key: id}}
    credentialSecret: {secretKeyRef: {name: openstack-login, key: secret}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: openstack-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: openstack-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: backlog
    connectionRef: {name: openstack}
    openstack:
      swift: {container: uploads, prefix: new/}
    target: {averageValue: 10}
