"""`weir import`: KEDA's objects and plain HPAs as Weir's resources.

`conversion` runs one converter for each kind (`scaled_objects`, `hpas`) over an `inventory`. A converter of a KEDA kind
gets its signals from `triggers`, which uses `authentication`, `environment` and each source's own mapping.
`connections` then shares what is alike. Only `cluster` does any I/O.
"""
