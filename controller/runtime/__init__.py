"""What every reconciler stands on: caches, the work queue, retries, status writes, events and the election."""
