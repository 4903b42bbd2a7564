import io
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from driftsight.service.http.admission import MOST_IN_HAND, Admission
from driftsight.service.http.bodies import BusyError
from driftsight.service.kafka.cursors import Cursor
from driftsight.service.kafka.sampling import FairSampler, fair_ceiling
from tests.service.test_http import post
from tests.support import pictures


@given(st.lists(st.floats(0.5, 1e4), min_size=1, max_size=30), st.floats(1e-4, 0.999))
def test_the_ceiling_keeps_the_share(counts, share):
    assert np.minimum(counts, fair_ceiling(counts, share)).sum() == pytest.approx(share * sum(counts))


def test_sampling_holds_the_lag_and_spares_quiet_streams():
    """A queue that is served at 100 frames a second gets 500."""
    rates, sampler = {"busy": 400, "middling": 95, "quiet": 5}, FairSampler(max_lag=20, most_streams=10)
    arrivals = sorted((n / rate, name) for name, rate in rates.items() for n in range(300 * rate))
    clock, adjusted, lags, kept = 0, 0, [], Counter()
    for arrival, name in arrivals:
        clock = max(clock, arrival)
        if clock >= adjusted + 0.5:
            lags.append(clock - arrival)
            sampler.adjust(lags[-1], clock - adjusted)
            adjusted = clock
        if sampler.keeps(name):
            clock += 0.01
            kept[name] += arrival >= 100
    assert max(lags) < 20
    assert kept["quiet"] == 200 * 5
    assert kept["busy"] == pytest.approx(kept["middling"], rel=0.05)
    assert kept.total() == pytest.approx(200 * 100, rel=0.05)


def test_the_last_places_go_to_other_streams():
    admission = Admission()
    with ExitStack() as held:
        for _ in range(MOST_IN_HAND // 2):
            admission.check("busy")
            held.enter_context(admission.place())
        with pytest.raises(BusyError):
            admission.check("busy")
        for number in range(MOST_IN_HAND // 2):
            admission.check(f"quiet {number}")
            held.enter_context(admission.place())
        with pytest.raises(BusyError):
            admission.check("one more")
    admission.check("busy")


def test_http_pushes_back_and_counts_only_what_it_took(serve):
    service, senders = serve(), 200
    together = threading.Barrier(senders)

    def send(content):
        together.wait()
        return [post(service, content)[0] for _ in range(3)]

    with ThreadPoolExecutor(senders) as pool:
        statuses = Counter(status for sent in pool.map(send, pictures(senders)) for status in sent)
    assert statuses.keys() == {200, 503}
    assert service.total("frames_total") == statuses[200]
    assert service.total("busy_requests_total") == statuses[503]


def test_records_that_expired_unread_are_counted(topics, serve):
    topics.cluster  # noqa: B018  It keeps 5 MB of a partition.
    topics.send(pictures(5), "a", partition=0)
    with serve(*topics.flags) as service:
        service.wait_for(lambda: topics.committed() == 5)
    for content in pictures(30):
        topics.send([content + bytes(300_000)], "a", partition=0)
    service = serve(*topics.flags)
    service.wait_for(lambda: topics.committed() == 35)
    assert 0 < service.total("expired_records_total") == 30 - service.total("frames_total")
    assert service.wait_for(lambda: "driftsight_kafka_lag_records{" in service.scrape())
    assert service.total("kafka_lag_records") == 0


def test_a_backlog_past_the_greatest_lag_is_sampled(topics, serve):
    service = serve(*topics.flags, "--max-lag", "2s", "--lateness", "1s")
    topics.send(pictures(100), "busy", partition=0)
    topics.send(pictures(1), "quiet", partition=0)
    service.wait_for(lambda: topics.committed() == 101)
    assert service.total("sampled_out_messages_total") == 0

    costly = io.BytesIO()
    Image.new("RGB", (3000, 3000)).save(costly, "PNG")
    for partition in range(4):
        topics.send([costly.getvalue()] * 100, "busy", partition=partition)
    service.wait_for(lambda: topics.committed() == 501)
    assert service.total("sampled_out_messages_total") > 0
    service.wait_for(
        lambda: service.total("sampled_out_messages_total") + service.total("frames_total") == 501
    )


def test_the_lag_of_a_topic_that_is_made_anew():
    cursor = Cursor("frames", 0, committed=10, lateness=10)
    cursor.see_end(time.time() - 600, 5000)
    cursor.next = 3
    cursor.see_end(time.time(), 3)
    assert cursor.lag() == (0, pytest.approx(0, abs=60))
