"""KEDA's objects as Weir's resources, for `weir import keda` and for the controller under `--keda`.

`conversion` runs one converter for each kind (`scaled_objects`, `scaled_jobs`) over an `inventory`. A converter gets
its signals from `triggers`, which uses `authentication`, `environment` and each source's own mapping. `connections`
then shares what is alike. Nothing here does any I/O.
"""
