import socket

import pytest
from confluent_kafka import Consumer, Producer

from tests.rigs.cluster import Cluster


def test_records_outlast_an_outage():
    with Cluster() as cluster:
        cluster.create_topic("frames", 7)
        common = {"bootstrap.servers": cluster.address, "log_level": 0}
        producer = Producer(common)
        assert len(producer.list_topics("frames", 10).topics["frames"].partitions) == 7
        producer.produce("frames", b"kept")
        assert producer.flush(10) == 0
        cluster.stop_broker()
        host, port = cluster.address.split(":")
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((host, int(port)))
        cluster.start_broker()
        with Consumer(common | {"group.id": "group", "auto.offset.reset": "earliest"}) as consumer:
            consumer.subscribe(["frames"])
            assert consumer.poll(20).value() == b"kept"
