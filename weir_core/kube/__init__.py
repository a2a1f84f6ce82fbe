"""Kubernetes, as plain dicts."""
