"""Autoscalers: a pure plan, and the reconciler that carries it out."""
