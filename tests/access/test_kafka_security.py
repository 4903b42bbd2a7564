"""Real TLS and SASL handshakes, with a gateway before the mock broker."""

import json
import logging
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

from driftsight import DriftsightError
from driftsight.demo.process import ServiceProcess
from driftsight.service.kafka.clients import open_client
from driftsight.service.kafka.security import security_properties
from driftsight.settings import BrokerOptions
from driftsight.settings.secrets import flag_name
from tests.access.support import BEARER, PASSWORD, TOKEN, ask
from tests.rigs.certificates import Authority
from tests.rigs.cluster import Cluster
from tests.rigs.gateway import Gateway
from tests.support import WINDOW

KEY_PASSWORD = "plugh-opens-the-key"
LOGIN = {"kafka_user": "ada", "kafka_password": PASSWORD}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    ours = Authority(folder, "ours")
    return SimpleNamespace(
        ca=ours.file,
        other_ca=Authority(folder, "other").file,
        broker=ours.issue("broker"),
        misnamed=ours.issue("misnamed", address="127.0.0.2"),
        client=ours.issue("client", password=KEY_PASSWORD),
    )


@pytest.fixture
def gateway():
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster())
        for topic in ("frames", "results", "dead"):
            cluster.create_topic(topic, 1)
        yield lambda *arguments, **named: stack.enter_context(Gateway(cluster, *arguments, **named))


def connect(gateway, defaults=None, **options):
    return open_client(Producer, BrokerOptions(brokers=gateway.address, **options), defaults or {})


def deliver(producer, contents=(b"frame",)):
    outcomes = []
    for content in contents:
        producer.produce("frames", content, "dock", on_delivery=lambda error, _: outcomes.append(error))
    producer.flush(20)
    return outcomes == [None] * len(contents)


def wait_until(condition, producer):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        producer.poll(0.02)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_a_login_goes_over_tls_and_stays_out_of_the_debug_log(gateway, files, caplog, mechanism):
    caplog.set_level(logging.DEBUG, "kafka")
    broker = gateway(files.broker, login=(mechanism, "ada", PASSWORD))
    options = {"kafka_ca_file": files.ca, "kafka_mechanism": mechanism.lower(), "kafka": "debug=all"}
    assert deliver(connect(broker, **LOGIN, **options))
    assert broker.logins_heard
    assert "SASL" in caplog.text
    assert "xyzzy" not in caplog.text


def test_a_client_certificate_can_share_a_file_with_its_key(gateway, files, tmp_path):
    (both := tmp_path / "both.pem").write_bytes(b"".join(path.read_bytes() for path in files.client))
    broker = gateway(files.broker, client_ca=files.ca)
    assert deliver(
        connect(broker, kafka_ca_file=files.ca, kafka_cert_file=both, kafka_key_password=KEY_PASSWORD)
    )


def test_a_login_goes_in_the_clear_only_when_told_to(gateway, caplog):
    broker = gateway(login=("PLAIN", "ada", PASSWORD))
    wait_until(lambda: "--kafka-tls" in caplog.text, connect(broker, **LOGIN, kafka_mechanism="PLAIN"))
    assert broker.logins_heard == []
    assert deliver(connect(broker, **LOGIN, kafka_mechanism="PLAIN", kafka_tls="off"))


@pytest.mark.parametrize(("certificate", "ca"), [("broker", "other_ca"), ("misnamed", "ca"), ("broker", "")])
def test_a_broker_that_cannot_prove_its_name_gets_no_login(gateway, files, caplog, certificate, ca):
    broker = gateway(getattr(files, certificate), login=("SCRAM-SHA-512", "ada", PASSWORD))
    producer = connect(broker, **LOGIN, kafka_ca_file=getattr(files, ca, None))
    wait_until(lambda: "TLS handshake failed. Check --kafka-ca-file" in caplog.text, producer)
    assert "certificate verify failed" in caplog.text
    assert broker.logins_heard == []


@pytest.mark.parametrize("needs", ["tls", "login", "certificate"])
def test_a_broker_that_needs_more_gets_advice_logged(gateway, files, caplog, needs):
    broker = gateway(
        None if needs == "login" else files.broker,
        client_ca=files.ca if needs == "certificate" else None,
        login=("PLAIN", "ada", PASSWORD) if needs == "login" else None,
    )
    producer = connect(broker, kafka_ca_file=files.ca if needs == "certificate" else None)
    producer.produce("frames", b"frame")
    wait_until(lambda: "--kafka-tls on, a login or a client certificate" in caplog.text, producer)


def test_a_failing_login_is_logged_once_and_without_the_password(gateway, files, caplog):
    broker = gateway(files.broker, login=("PLAIN", "ada", "another"))
    quickly = {"reconnect.backoff.ms": 10, "reconnect.backoff.max.ms": 10}
    producer = connect(broker, quickly, **LOGIN, kafka_ca_file=files.ca, kafka_mechanism="PLAIN")
    wait_until(lambda: len(broker.logins_heard) >= 4, producer)
    assert caplog.text.count("Kafka login failed. Check --kafka-user") == 1
    assert caplog.text.count("Invalid credentials: [secret]") == 1
    assert "xyzzy" not in caplog.text


def test_a_caller_gets_errors_without_the_password(gateway):
    broker, errors = gateway(login=("PLAIN", "ada", "another")), []
    producer = connect(broker, {"error_cb": errors.append}, **LOGIN, kafka_mechanism="PLAIN", kafka_tls=False)
    wait_until(lambda: "Invalid credentials: [secret]" in str(errors), producer)
    with pytest.raises(KafkaException) as caught:
        producer.list_topics(timeout=0.1)
    assert "xyzzy" not in f"{errors} {caught.value}"


@pytest.mark.parametrize(("owner", "password"), [("client", None), ("client", "xyzzy"), ("broker", None)])
def test_a_locked_or_foreign_key_stops_the_start(gateway, files, owner, password):
    certificate, key = files.client[0], getattr(files, owner)[1]
    with pytest.raises(DriftsightError, match="DRIFTSIGHT_KAFKA_KEY_PASSWORD") as caught:
        connect(gateway(), kafka_cert_file=certificate, kafka_key_file=key, kafka_key_password=password)
    assert "xyzzy" not in str(caught.value)


def test_settings_that_do_not_fit_together(files):
    for options, message in [
        ({"kafka_user": "ada"}, "login needs"),
        ({"kafka_password": PASSWORD}, "login needs"),
        ({"kafka_mechanism": "PLAIN"}, "login needs"),
        ({"kafka_key_file": files.client[1]}, "needs --kafka-cert-file"),
        ({"kafka_ca_file": files.ca, "kafka_tls": "off"}, "would go unused"),
        ({"kafka_ca_file": __file__}, "is not PEM"),
        (LOGIN | {"kafka": "security.protocol=SASL_PLAINTEXT"}, "sets security.protocol against"),
    ]:
        with pytest.raises(DriftsightError, match=message):
            security_properties(BrokerOptions(**options))


def test_the_service_reads_and_writes_over_mutual_tls_and_scram(
    gateway, files, tmp_path, embedding_reference, frame
):
    broker = gateway(files.broker, client_ca=files.ca, login=("SCRAM-SHA-512", "ada", "not yet changed"))
    (tmp_path / "password").write_text(PASSWORD + "\n")
    tls = {"kafka_ca_file": files.ca, "kafka_cert_file": files.client[0], "kafka_key_file": files.client[1]}
    flags = [f"{flag_name(name)}={path}" for name, path in tls.items()]
    flags += ["--kafka-user", "ada", "--kafka-password-file", tmp_path / "password"]
    flags += ["--brokers", broker.address, "--topic", "frames", "--results-topic", "results"]
    flags += ["--reference", embedding_reference, "--state", tmp_path / "state", "--checkpoint-seconds", 0.1]
    flags += ["--dead-letter-topic", "dead", "--kafka", "reconnect.backoff.max.ms=200"]
    variables = {"DRIFTSIGHT_KAFKA_KEY_PASSWORD": KEY_PASSWORD, "DRIFTSIGHT_TOKEN": TOKEN}
    with ServiceProcess(tmp_path / "log", *flags, **variables) as service:
        service.wait_for(lambda: "Kafka login failed" in (tmp_path / "log").read_text())
        assert ask(service, "GET", "/readyz").status == 503

        broker.login = ("SCRAM-SHA-512", "ada", PASSWORD)
        options = BrokerOptions(brokers=broker.address, **LOGIN, **tls, kafka_key_password=KEY_PASSWORD)
        assert deliver(open_client(Producer, options, {}), [frame] * WINDOW)
        with open_client(Consumer, options, {"group.id": "test", "auto.offset.reset": "earliest"}) as reader:
            reader.assign([TopicPartition("results", 0)])
            result = json.loads(reader.poll(40).value())
            assert ask(service, "POST", "/", BEARER, b"no frame").status == 400
            reader.assign([TopicPartition("dead", 0)])
            dead_letter = reader.poll(40)
        assert (result["stream"], result["count"]) == ("dock", WINDOW)
        assert dead_letter.value() == b"no frame"
        service.wait_for(lambda: ask(service, "GET", "/readyz").status == 200)
        written = f"{service.scrape()} {dead_letter.headers()}".encode()
    written += b"".join(
        path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.name != "password"
    )
    assert [secret for secret in ("xyzzy", KEY_PASSWORD, TOKEN) if secret.encode() in written] == []
