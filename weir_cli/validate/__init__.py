"""`weir validate`: the checks of manifests and rule files, offline."""
