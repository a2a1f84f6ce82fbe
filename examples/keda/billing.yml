# Logins, a variable, a formula and a fallback: weir import keda examples/keda/billing.yml
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: billing, namespace: shop}
spec:
  scaleTargetRef: {name: billing}
  minReplicaCount: 2
  maxReplicaCount: 20
  idleReplicaCount: 0
  cooldownPeriod: 600
  fallback: {failureThreshold: 3, replicas: 4, behavior: currentReplicasIfHigher}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 120}
    scalingModifiers:
      formula: "db_load > 0.9 ? min(invoices, 2000) : invoices"
      target: "500"
  triggers:
  - type: kafka
    name: invoices
    metadata:
      bootstrapServersFromEnv: BROKERS
      consumerGroup: billing
      topic: invoices
      tls: enable
      sasl: scram_sha512
    authenticationRef: {name: kafka}
  - type: prometheus
    name: db_load
    metadata:
      serverAddress: https://mimir.monitoring.svc/prometheus
      query: max(db_load)
      threshold: "1"
      customHeaders: X-Scope-OrgID=shop
      authModes: bearer
    authenticationRef: {name: mimir, kind: ClusterTriggerAuthentication}
  - type: cpu
    metricType: Utilization
    metadata: {value: "70"}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: kafka, namespace: shop}
spec:
  secretTargetRef:
  - {parameter: username, name: kafka-user, key: username}
  - {parameter: password, name: kafka-user, key: password}
  - {parameter: ca, name: kafka-ca, key: ca.crt}
---
apiVersion: keda.sh/v1alpha1
kind: ClusterTriggerAuthentication
metadata: {name: mimir}
spec:
  secretTargetRef:
  - {parameter: bearerToken, name: mimir-login, key: token}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: billing, namespace: shop}
spec:
  selector: {matchLabels: {app: billing}}
  template:
    metadata: {labels: {app: billing}}
    spec:
      containers:
      - name: billing
        image: billing
        env:
        - {name: BROKERS, value: "kafka-0.kafka.svc:9093,kafka-1.kafka.svc:9093"}
