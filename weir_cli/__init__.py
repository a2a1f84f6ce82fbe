"""The `weir` command, the sandbox and the demo."""
