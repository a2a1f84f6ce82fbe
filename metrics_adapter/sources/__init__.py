"""Where values come from: one module a source, behind the interface in `base`."""
