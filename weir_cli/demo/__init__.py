"""A wave of Kafka records, and a connector and a Deployment that follow it."""
