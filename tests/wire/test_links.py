import socket
import time

import boto3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from moto.server import ThreadedMotoServer

from driftsight.errors import BadFrameError
from driftsight.service.wire.linked_store import LARGEST_OBJECT_BYTES
from driftsight.service.wire.links import Link, Links
from driftsight.settings import FormatOptions

KEYS = ["gate/a.png", "gate/day 1/süd #2+50%.png", "gate/a%20b.png", "gate/x=1?.png"]


@pytest.fixture(scope="module")
def environment():
    with pytest.MonkeyPatch.context() as patch:
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = "http://{}:{}".format(*server.get_host_and_port())
        for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
            patch.setenv(f"AWS_{name}", "test")
        for name, value in (("REGION", "us-east-1"), ("ALLOW_HTTP", "true"), ("ENDPOINT_URL", endpoint)):
            patch.setenv(f"AWS_{name}", value)
        client = boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1")
        for bucket in ("frames", "frames-private"):
            client.create_bucket(Bucket=bucket)
            for key in (*KEYS, "secret", "gate-private/secret"):
                client.put_object(Bucket=bucket, Key=key, Body=key.encode())
        client.put_object(Bucket="frames", Key="gate/huge", Body=bytes(LARGEST_OBJECT_BYTES + 1))
        yield
        server.stop()


pytestmark = pytest.mark.usefixtures("environment")


def fetch(*urls, prefixes="s3://frames/gate", **options):
    links = Links(FormatOptions(link_prefixes=prefixes, **options))
    results = links.fetch([Link(url.encode()) for url in urls])
    return [one.reason if isinstance(one, BadFrameError) else one.decode() for one in results]


def test_links_are_followed_in_order_and_other_contents_pass():
    assert fetch(*(f"s3://frames/{key}" for key in KEYS * 9)) == KEYS * 9
    links = Links(FormatOptions(link_prefixes="s3://frames"))
    assert links.fetch([b"s3://frames/secret", Link(b"s3://frames/secret")]) == [
        b"s3://frames/secret",
        b"secret",
    ]


def test_no_link_is_followed_by_default():
    assert fetch("s3://frames/gate/a.png", prefixes=[]) == ["forbidden_link"]


def test_no_link_leaves_its_prefix():
    paths = ["secret", "gate-private/secret", "gate/../secret", "gate/%2e%2e/secret", "gate/..%2Fsecret"]
    paths += ["gate/%252e%252e/secret", "gate/..\\secret", "gate//a.png", "gate/./a.png", "gate/", "gate/a\0"]
    urls = [f"s3://frames/{path}" for path in (*paths, "gate/" + "a" * 3000)]
    assert fetch(*urls) == ["forbidden_link"] * len(urls)
    others = ["s3://frames-private/secret", "s3://frames@frames-private/secret", "s3a://frames/secret"]
    assert fetch(*others, prefixes="s3://frames") == ["forbidden_link"] * len(others)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["..", ".", "/", "%2e", "%2F", "%25", "\\", "?", "#", " ", "\t", "。"]), max_size=5
    )
)
def test_no_spelling_reaches_the_object_outside(detour):
    assert fetch(f"s3://frames/gate/{''.join(detour)}secret")[0] in ("forbidden_link", "unreadable")


def test_a_refusal_shows_no_signature():
    [refusal] = Links(FormatOptions()).fetch([Link(b"s3://me:password@frames/a.png?signature=1")])
    assert str(refusal) == "it links to 's3://frames/a.png', which is under none of --link-prefixes"


def test_a_missing_or_huge_object_spoils_no_other():
    urls = (f"s3://frames/gate/{name}" for name in ("gone", "huge", "a.png"))
    assert fetch(*urls) == ["unreadable", "oversized", "gate/a.png"]


def test_a_store_that_never_answers_is_waited_for_once(monkeypatch):
    with socket.create_server(("127.0.0.1", 0), backlog=128) as silent:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        start = time.monotonic()
        assert fetch(*["s3://frames/gate/a.png"] * 32, link_seconds=0.5) == ["unreadable"] * 32
        assert time.monotonic() - start < 32 * 0.5 / 2
