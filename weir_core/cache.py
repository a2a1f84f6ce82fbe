"""Caches, bounded in size and in age."""

from cachetools import TTLCache

__all__ = ["TTLCache"]
