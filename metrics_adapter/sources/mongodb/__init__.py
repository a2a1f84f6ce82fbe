"""A count of MongoDB documents."""
