import time

import pytest
from confluent_kafka import KafkaError

from driftsight.service.kafka.sender import Outgoing, Sender
from driftsight.settings import BrokerOptions


@pytest.mark.parametrize(
    "error", ["TOPIC_AUTHORIZATION_FAILED", "INVALID_RECORD", "OUT_OF_ORDER_SEQUENCE_NUMBER"]
)
def test_no_record_is_lost_to_a_fatal_error(topics, error):
    """Their order is for the broker to keep, and the mock checks no sequence numbers."""
    sender = Sender(BrokerOptions(brokers=topics.address))
    topics.cluster.delay_answers(30)
    for number in range(20):
        sender.send(Outgoing(topics.name("results"), b"a", b"%d" % number))
        time.sleep(0.01)
        if number == 0:
            sender.confirm()
            topics.cluster.fail_next_write(getattr(KafkaError, error))
    sender.confirm()
    assert set(topics.results()) == set(range(20))


def test_a_record_is_kept_until_the_broker_takes_it(topics):
    sender = Sender(BrokerOptions(brokers=topics.address))
    for _ in range(2):
        topics.cluster.fail_next_write(KafkaError.TOPIC_AUTHORIZATION_FAILED)
    sender.send(Outgoing(topics.name("results"), b"a", b"1"))
    with pytest.raises(OSError, match=r"cannot write to results.*authorization failed"):
        sender.confirm()
    assert sender.congested
    sender.confirm()
    assert (topics.results(), sender.congested) == ([1], False)
