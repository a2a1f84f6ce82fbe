"""The Connection and the query of each source beyond Kafka and Prometheus."""
