"""OpenStack: Swift and Gnocchi, under one Keystone login."""
