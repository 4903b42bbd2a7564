"""Kafka clients with our defaults."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from confluent_kafka import KafkaError, KafkaException

from driftsight.errors import DriftsightError
from driftsight.service.kafka_security import security_properties
from driftsight.settings import BrokerOptions
from driftsight.settings.secrets import SECRET_PROPERTY

ClientT = TypeVar("ClientT")

_ADVICE = {
    KafkaError._AUTHENTICATION: "Kafka login failed. Check --kafka-user, its password and --kafka-mechanism.",
    KafkaError._SSL: "Kafka TLS handshake failed. Check --kafka-ca-file, --kafka-cert-file, "
    "and that the broker's certificate has the name that it is reached by.",
}


def open_client(
    kind: Callable[[dict[str, Any]], ClientT], options: BrokerOptions, defaults: dict[str, Any]
) -> ClientT:
    """A Consumer, Producer or AdminClient. It logs, a failed login too, only inside `poll` and `flush`."""
    given = security_properties(options) | options.kafka
    log = _ClientLog([str(value) for name, value in given.items() if SECRET_PROPERTY.search(name) and value])
    common = {
        "bootstrap.servers": options.brokers,
        "client.id": "driftsight",
        "logger": log,
        "error_cb": log.explain,
    }
    try:
        return kind(common | defaults | given)
    except KafkaException as error:
        raise DriftsightError(f"Bad Kafka setting: {log.without_secrets(error.args[0].str())}") from None


class _ClientLog:
    """librdkafka passes on what brokers and identity providers say, so secrets are taken out first."""

    def __init__(self, secrets: list[str]) -> None:
        self._secrets = sorted(secrets, key=len, reverse=True)

    def log(self, level: int, template: str, *values: object) -> None:
        logging.getLogger("kafka").log(level, "%s", self.without_secrets(template % values))

    def explain(self, error: KafkaError) -> None:
        if advice := _ADVICE.get(error.code()):
            logging.getLogger("kafka").error(advice)

    def without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text
