"""Measures Weir against real servers. See docs/performance.md."""
