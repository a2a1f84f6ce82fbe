"""One number from a MySQL query."""
