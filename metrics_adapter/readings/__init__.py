"""From samples to served values, wishes, Readings, /metrics and history."""
