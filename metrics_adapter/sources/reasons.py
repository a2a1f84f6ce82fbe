"""Reasons that a reader gives and the adapter acts on. Kafka's child process imports this, so it imports nothing."""

GROUP_NOT_FOUND, TOPIC_NOT_READ = "GroupNotFound", "TopicNotRead"
