"""prometheus-adapter's rules. Nothing here is imported by an adapter that has none."""
