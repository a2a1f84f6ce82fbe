"""Outbound connections to the systems that Connections name."""
