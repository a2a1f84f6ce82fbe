"""What the PostgreSQL, MySQL and MongoDB sources share."""
