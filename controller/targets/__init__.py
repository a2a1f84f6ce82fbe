"""What can be scaled. Each kind of target can be observed, and given a count."""
