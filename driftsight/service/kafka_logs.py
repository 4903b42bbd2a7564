"""What a Kafka client says, less secrets and repeats, and with advice where a connection fails."""

import logging
import re
from collections.abc import Callable, Mapping

from confluent_kafka import KafkaError

from driftsight.service.logs import Repeats
from driftsight.settings.secrets import SECRET_PROPERTY

_ADVICE = {
    KafkaError._AUTHENTICATION: "Kafka login failed. Check --kafka-user, its password and --kafka-mechanism.",
    KafkaError._SSL: "Kafka TLS handshake failed. Check --kafka-ca-file, --kafka-cert-file, "
    "and that the broker's certificate has the name that it is reached by.",
    # A broker that expects TLS or a login, and gets neither, just hangs up.
    KafkaError._ALL_BROKERS_DOWN: "No Kafka broker can be used. Check --brokers, and whether they need "
    "--kafka-tls on, a login or a client certificate.",
}

# Not structlog, so that a command that does not configure logs shows warnings on standard error.
_logger = logging.getLogger("kafka")


class ClientLog:
    def __init__(
        self, properties: Mapping[str, object], on_error: Callable[[KafkaError], None] | None
    ) -> None:
        secrets = (str(value) for name, value in properties.items() if value and SECRET_PROPERTY.search(name))
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._on_error = on_error
        self._repeats = Repeats()

    def log(self, level: int, template: str, *values: object) -> None:
        text = self.without_secrets(template % values)
        # A failing client retries many times a second, and its lines differ only in how long that took.
        if self._repeats.is_new(re.sub(r"\(after \d+ms.*", "", text)):
            _logger.log(level, text)

    def error(self, error: KafkaError) -> None:
        if self._on_error:
            self._on_error(KafkaError(error.code(), self.without_secrets(error.str()), fatal=error.fatal()))
        elif advice := _ADVICE.get(error.code()):
            self.log(logging.ERROR, advice)

    def without_secrets(self, text: str) -> str:
        """librdkafka passes on whatever brokers and identity providers answer."""
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text
