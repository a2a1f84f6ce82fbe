# Workers that follow an Azure Storage queue, and the files that wait in a container.
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: azure-storage}
spec:
  azureStorage:
    connectionString: {secretKeyRef: {name: storage-login, key: connection}}
---
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: azure-workers}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: azure-workers}
  minReplicas: 0
  maxReplicas: 20
  signals:
  - name: messages
    connectionRef: {name: azure-storage}
    azureStorage:
      queue: {name: orders}
    target: {averageValue: 10}
  - name: files
    connectionRef: {name: azure-storage}
    azureStorage:
      blobs: {container: uploads, prefix: inbox/, recursive: true, glob: "*.{csv,json}"}
    target: {averageValue: 5}
