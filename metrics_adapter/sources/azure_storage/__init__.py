"""Azure Storage queues and blobs."""
