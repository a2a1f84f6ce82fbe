"""Staged changes: the HPA drives a ScaleProxy, and the workload follows it in steps."""
