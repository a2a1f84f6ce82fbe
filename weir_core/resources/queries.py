"""The former home of these names."""

from weir_core.resources.declaration import MAX_QUERY_LENGTH
from weir_core.sources.kafka import KafkaQuery, MeteredQuery
from weir_core.sources.kafka_connect import ConnectQuery
from weir_core.sources.prometheus import PrometheusQuery

__all__ = ["MAX_QUERY_LENGTH", "ConnectQuery", "KafkaQuery", "MeteredQuery", "PrometheusQuery"]
