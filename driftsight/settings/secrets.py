"""Secrets come from variables and files. No message here quotes a value, or a path that might be one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import SecretStr

from driftsight.errors import DriftsightError
from driftsight.files import read_text

# librdkafka's properties that hold a secret.
SECRET_PROPERTY = re.compile(r"password|passphrase|secret|key\.pem|jaas|oauthbearer\.config", re.IGNORECASE)
# As in scheme://user:password@host. A colon before a port is no such thing.
URL_WITH_PASSWORD = re.compile(r"://[^/@:\[\s]*:(?!\d+[/,])[^@\s]*@")


def flag_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def variable_name(setting: str) -> str:
    return f"DRIFTSIGHT_{setting.upper()}"


def secret_sources(setting: str) -> str:
    """
    >>> secret_sources("kafka_password")
    'DRIFTSIGHT_KAFKA_PASSWORD or --kafka-password-file'
    """
    return f"{variable_name(setting)} or {flag_name(setting)}-file"


@contextmanager
def naming_file(setting: str) -> Iterator[None]:
    """Names a file by its flag, since a secret is easily given where its path is meant."""
    try:
        yield
    except OSError as error:
        raise DriftsightError(
            f"Cannot read the file that {flag_name(setting)} names: {error.strerror}."
        ) from None


def read_secret(setting: str, value: SecretStr | None, file: Path | None) -> SecretStr | None:
    """The secret that is given either way, less the line end that editors and `echo` add."""
    if value and file:
        raise DriftsightError(f"Give {secret_sources(setting)}, not both.")
    if file:
        with naming_file(f"{setting}_file"):
            text = read_text(file)
    elif value:
        text = value.get_secret_value()
    else:
        return None
    secret = text.strip("\r\n")
    if not re.fullmatch(r"[^\0\r\n]+", secret):
        raise DriftsightError(f"{secret_sources(setting)} must hold the secret alone, on one line.")
    return SecretStr(secret)
