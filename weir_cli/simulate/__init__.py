"""Replaying a trace of traffic through scaling policies: `weir simulate`."""
