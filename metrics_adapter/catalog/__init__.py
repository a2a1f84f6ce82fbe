"""Watches Weir's resources, and ties each signal to a running query."""
