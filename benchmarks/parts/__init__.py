"""One module for each group of figures. Each has `measure(rig)`, which yields rows."""
