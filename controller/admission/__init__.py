"""The optional admission webhook. Nothing here is imported while it is off."""
