"""Redis keys and streams, on one server, in a cluster or behind sentinels."""
