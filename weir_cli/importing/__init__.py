"""`weir import`: KEDA's objects, by the mapping in `weir_core.keda`, and plain HPAs as Weir's resources."""
