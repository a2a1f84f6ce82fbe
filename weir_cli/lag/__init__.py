"""`weir lag`: a consumer group's lag, straight from Kafka."""
