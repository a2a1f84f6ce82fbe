"""`weir adapter`, `weir controller` and `weir uninstall`."""
