"""Cassandra: one number from one CQL query."""
