"""RabbitMQ's queues, by AMQP or by the management API."""
