"""The former place of `weir_core.patterns`."""

from weir_core.patterns import Pattern

__all__ = ["Pattern"]
