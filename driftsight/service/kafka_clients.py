"""Kafka clients with our defaults, and the results topic's writer."""

from collections.abc import Callable
from typing import Any, TypeVar

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from driftsight.errors import DriftsightError
from driftsight.monitor.results import WindowResult, to_json
from driftsight.service.kafka_logs import ClientLog
from driftsight.service.kafka_security import security_properties
from driftsight.settings import BrokerOptions, ServeOptions

DELIVERY_SECONDS = 10

ClientT = TypeVar("ClientT")


def open_client(
    kind: Callable[[dict[str, Any]], ClientT], options: BrokerOptions, defaults: dict[str, Any]
) -> ClientT:
    """A Consumer, Producer or AdminClient. It logs, a failed login too, only inside `poll` and `flush`."""
    given = security_properties(options) | options.kafka
    log = ClientLog(given, defaults.get("error_cb"))
    common = {"bootstrap.servers": options.brokers, "client.id": "driftsight"}
    try:
        return kind(common | defaults | given | {"logger": log, "error_cb": log.error})
    except KafkaException as error:
        raise DriftsightError(log.explain_refusal(error.args[0])) from None


class ResultsTopic:
    def __init__(self, topic: str, options: ServeOptions) -> None:
        self._topic = topic
        defaults = {
            "enable.idempotence": True,
            "message.timeout.ms": DELIVERY_SECONDS * 1000,
            "partitioner": "murmur2_random",
        }
        self._producer = open_client(Producer, options, defaults)

    def publish(self, results: list[WindowResult]) -> None:
        """Returns once the broker has them all, and raises `OSError` otherwise."""
        errors: list[object] = []

        def delivered(error: KafkaError | None, _: Message) -> None:
            if error:
                errors.append(error.str())

        try:
            for result in results:
                self._producer.produce(self._topic, to_json(result), result.stream, on_delivery=delivered)
        except (KafkaException, BufferError) as error:
            errors.append(error)
        if self._producer.flush(DELIVERY_SECONDS + 2) or errors:
            raise OSError(f"cannot publish to {self._topic}: {errors[0] if errors else 'timed out'}")
