"""A JetStream consumer's backlog, by the client protocol or by the monitoring endpoint."""
