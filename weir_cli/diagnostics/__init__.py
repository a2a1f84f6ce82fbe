"""What `weir explain`, `weir top` and `weir doctor` find out, and how they show it."""
