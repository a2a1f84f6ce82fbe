"""`weir report`: what the Autoscalers cost and how they did, from Prometheus."""
