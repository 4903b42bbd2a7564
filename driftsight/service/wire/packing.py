"""What senders wrap around bytes: compression, base64 and a schema registry's prefix."""

import re
from contextlib import suppress

import pybase64
from isal import isal_zlib

from driftsight.errors import BadFrameError
from driftsight.features.frames import LARGEST_FRAME_BYTES

# Any body may inflate to this, since a black frame packs a thousandfold. Larger ones must be dense.
ALWAYS_INFLATED = 32 * 2**20
LARGEST_RATIO = 20
MOST_MEMBERS = 8

_GZIP = b"\x1f\x8b"
# What HTTP calls deflate.
_ZLIB = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
# A zero, the schema's id and, for protobuf, the message's index: 0, or a list of one.
_REGISTRY_PREFIX = re.compile(rb"\0.{4}(?:(?:\0|\x02[\0-\x7f])(?=[\n\x12\x1a\x22\x2a{])|(?=\{))", re.DOTALL)
_FILE_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II[*+]\0|MM\0[*+]|GIF8[79]a|BM....\0\0\0\0|\0\0..ftyp"
    rb"|\0\0\0\x0cjP  |\xff\x4f\xff\x51|P[1-6f]\s+[\d#]|\x93NUMPY",
    re.DOTALL,
)
_DATA_URL = re.compile(rb"data:[^,]{0,100};base64,")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def is_file(data: bytes) -> bool:
    """Whether it starts as an image or a .npy file does."""
    return bool(_FILE_SIGNATURE.match(data))


def unpack(body: bytes) -> bytes:
    """By its first bytes, since KServe's logger drops Content-Encoding."""
    if body.startswith((_GZIP, *_ZLIB)):
        body = _inflate(body)
    prefix = _REGISTRY_PREFIX.match(body)
    return body[prefix.end() :] if prefix and not is_file(body) else body


def from_base64(text: bytes) -> bytes | None:
    """Standard or URL-safe, with or without padding, line breaks and a data URL's preamble."""
    with suppress(ValueError):
        return pybase64.b64decode(text, validate=True)
    preamble = _DATA_URL.match(text)
    bare = text[preamble.end() if preamble else 0 :].translate(_URL_SAFE, b"\r\n=")
    try:
        return pybase64.b64decode(bare + b"=" * (-len(bare) % 4), validate=True)
    except ValueError:
        return None


def _inflate(packed: bytes) -> bytes:
    limit = room = min(max(ALWAYS_INFLATED, LARGEST_RATIO * len(packed)), LARGEST_FRAME_BYTES)
    members = []
    for _ in range(MOST_MEMBERS):
        inflater = isal_zlib.decompressobj(isal_zlib.MAX_WBITS + 16 * packed.startswith(_GZIP))
        try:
            members.append(inflater.decompress(packed, room + 1))
        except isal_zlib.error:  # type: ignore[misc]
            raise BadFrameError("corrupt", "its compression is damaged") from None
        if (room := room - len(members[-1])) < 0:
            raise BadFrameError("oversized", f"it inflates to more than {limit // 2**20} MB")
        if not inflater.eof:
            raise BadFrameError("corrupt", "its compressed data is cut short")
        if not (packed := inflater.unused_data).startswith(_GZIP):
            return b"".join(members)
    raise BadFrameError("oversized", f"it has more than {MOST_MEMBERS} gzip members")
