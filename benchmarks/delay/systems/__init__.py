"""The systems that hold the records. Each makes its queues, sends to them, and gives workers that read them."""

from benchmarks.delay.systems.kafka import ConsumerGroups, ShareGroups
from benchmarks.delay.systems.nats import JetStream
from benchmarks.delay.systems.rabbitmq import RabbitQueues
from benchmarks.delay.systems.redis import RedisStreams

SYSTEMS = {
    "kafka": ConsumerGroups,
    "rabbitmq": RabbitQueues,
    "redis": RedisStreams,
    "nats": JetStream,
    "share": ShareGroups,
}
