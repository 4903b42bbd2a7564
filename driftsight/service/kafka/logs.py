"""What a Kafka client says, less secrets and repeats, and with advice where a connection fails."""

import logging
import re
from collections.abc import Callable, Mapping

from confluent_kafka import KafkaError

from driftsight.service.logs import Repeats
from driftsight.settings.secrets import SECRET_PROPERTY, secret_sources

_ADVICE = {
    KafkaError._AUTHENTICATION: "Kafka login failed. Check --kafka-user, its password and --kafka-mechanism.",
    KafkaError._SSL: "Kafka TLS handshake failed. Check --kafka-ca-file, --kafka-cert-file, "
    "and that the broker's certificate has the name that it is reached by.",
    # A broker that expects TLS or a login, and gets neither, just hangs up.
    KafkaError._ALL_BROKERS_DOWN: "No Kafka broker can be used. Check --brokers, and whether they need "
    "--kafka-tls on, a login or a client certificate.",
}
_KEY_ADVICE = (
    "The Kafka client's key cannot be used. It must belong to --kafka-cert-file, and be in that file or in "
    f"--kafka-key-file. If it is locked, give its password in {secret_sources('kafka_key_password')}."
)

# One list of properties serves all kinds of client.
_NOISE = re.compile(r"is a \w+ property and will be ignored|enable.gapless.guarantee is experimental")

# Not structlog, so that a command that does not configure logs shows warnings on standard error.
_logger = logging.getLogger("kafka")


class ClientLog:
    """A client's `logger` and `error_cb`. A caller with an `on_error` gives its own advice."""

    def __init__(
        self, properties: Mapping[str, object], on_error: Callable[[KafkaError], None] | None
    ) -> None:
        secrets = (str(value) for name, value in properties.items() if value and SECRET_PROPERTY.search(name))
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._on_error = on_error
        self._repeats = Repeats()

    def log(self, level: int, template: str, *values: object) -> None:
        if not _NOISE.search(text := template % values):
            self._write(level, self._without_secrets(text))

    def error(self, error: KafkaError) -> None:
        if self._on_error:
            self._on_error(KafkaError(error.code(), self._without_secrets(error.str()), fatal=error.fatal()))
        elif advice := _ADVICE.get(error.code()):
            # Not searched for secrets: a gap in known words would give a password such as "kafka" away.
            self._write(logging.ERROR, advice)

    def explain_refusal(self, error: KafkaError) -> str:
        """Why the client could not be made. Of a locked key, OpenSSL says only "PEM lib"."""
        cause = self._without_secrets(error.str())
        return (
            f"{_KEY_ADVICE} ({cause})" if "ssl.key.location" in error.str() else f"Bad Kafka setting: {cause}"
        )

    def _without_secrets(self, text: str) -> str:
        """librdkafka passes on whatever brokers and identity providers answer."""
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    def _write(self, level: int, text: str) -> None:
        # A failing client retries many times a second, and its lines differ only in how long that took.
        if self._repeats.is_new(re.sub(r"\(after \d+ms.*", "", text)):
            _logger.log(level, text)
