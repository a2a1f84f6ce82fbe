"""Temporal's task queues."""
