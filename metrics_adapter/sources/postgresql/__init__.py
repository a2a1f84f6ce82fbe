"""One number from a PostgreSQL query."""
