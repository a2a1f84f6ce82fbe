apiVersion: v2
name: weir
description: Autoscale Kafka consumers, Kafka Connect connectors and Prometheus workloads with the stock HPA
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
