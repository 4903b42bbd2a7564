"""Turns the TLS and SASL settings into librdkafka's properties."""

import logging
from pathlib import Path

from driftsight.errors import DriftsightError
from driftsight.settings import BrokerOptions
from driftsight.settings.secrets import naming_file, secret_sources

FILE_SETTINGS = {
    "ssl.ca.location": "kafka_ca_file",
    "ssl.certificate.location": "kafka_cert_file",
    "ssl.key.location": "kafka_key_file",
}


def security_properties(options: BrokerOptions) -> dict[str, str]:
    """Nothing, if no setting asks for TLS or a login. librdkafka verifies host names by default."""
    files, login = _files(options), _login(options)
    # OAuth and Kerberos are set up through --kafka.
    sasl = bool(login or options.kafka.keys() & {"sasl.mechanism", "sasl.mechanisms"})
    if options.kafka_tls is None and not files and not sasl:
        return {}
    tls = options.kafka_tls is not False
    if files and not tls:
        raise DriftsightError("With --kafka-tls off, a CA or a certificate would go unused. Leave one out.")
    protocol = ("SASL_" if sasl else "") + ("SSL" if tls else "PLAINTEXT")
    properties = {"security.protocol": protocol} | files | login
    for name in sorted(properties.keys() & options.kafka.keys()):
        if str(options.kafka[name]).lower() != properties[name].lower():
            raise DriftsightError(
                f"--kafka sets {name} against the other Kafka settings. Leave it out; "
                "--kafka-tls turns TLS on or off."
            )
    return properties


def _files(options: BrokerOptions) -> dict[str, str]:
    files = {}
    for name, setting in FILE_SETTINGS.items():
        if path := getattr(options, setting):
            _check_pem(setting, path)
            files[name] = str(path)
    if options.kafka_cert_file:
        files.setdefault("ssl.key.location", str(options.kafka_cert_file))
    elif options.kafka_key_file:
        raise DriftsightError("--kafka-key-file needs --kafka-cert-file.")
    if password := options.key_password:
        files["ssl.key.password"] = password.get_secret_value()
    return files


def _check_pem(setting: str, path: Path) -> None:
    """OpenSSL's own errors say neither that a file is missing nor that it is in another format."""
    with naming_file(setting):
        content = path.read_bytes()
    if b"-----BEGIN " not in content:
        raise DriftsightError(
            f"{path} is not PEM. Convert a JKS, PKCS #12 or DER file with keytool or openssl."
        )


def _login(options: BrokerOptions) -> dict[str, str]:
    user, password = options.kafka_user, options.login_password
    if user and password:
        if password.get_secret_value() != password.get_secret_value().strip():
            # Windows' echo adds one. It may also belong to the password, so it stays.
            logging.getLogger("kafka").warning("The Kafka password starts or ends with a space.")
        return {
            "sasl.mechanism": options.kafka_mechanism,
            "sasl.username": user,
            "sasl.password": password.get_secret_value(),
        }
    if user or password or "kafka_mechanism" in options.model_fields_set:
        raise DriftsightError(f"A Kafka login needs --kafka-user, and {secret_sources('kafka_password')}.")
    return {}
