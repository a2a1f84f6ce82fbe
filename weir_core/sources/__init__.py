"""One module a source: its Connection, its query and its KEDA mapping, declared as `SOURCE`."""
