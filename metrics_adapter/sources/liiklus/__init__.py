"""Liiklus, a gateway to Kafka and its like."""
