"""Real Kubernetes, Kafka, Connect and Prometheus servers on loopback, with no root and no containers."""
