"""The JSON object at the start of a body, within the limits.

A parser alone would take thirty times a body's size, and could not say where binary tensors begin. So the
bulk is lifted out first: arrays of numbers become `Numbers`, and long strings `bytes`.
"""

import json
import re
import secrets
from typing import Any

from pydantic_core import from_json

from driftsight.errors import BadFrameError, first_line
from driftsight.features.frames import LONGEST_STREAM_NAME
from driftsight.service.wire.json_numbers import Numbers
from driftsight.service.wire.limits import DEEPEST_NESTING, MOST_NUMBERS, MOST_PARTS, check_count

LONG_STRING = 1024
LONGEST_TEXT = 2**16
LARGEST_OUTLINE = 4 * 2**20

Document = dict[str, Any]

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s{0,1000}+(\{)\s{0,1000}+["}]')
_MARK = re.compile(rb'["{}\[\]]')
_ARRAY_VALUE = re.compile(rb"\s{0,100}+:\s{0,100}+(?=\[)")
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# The key of the objects that stand in for what was lifted out. No sender can know it.
_LIFTED = secrets.token_hex(8)


def is_json(body: bytes) -> bool:
    return bool(_START.match(body))


def read_json(body: bytes) -> tuple[Document, memoryview]:
    """The object, and the bytes after it."""
    if not (start := _START.match(body)):
        raise BadFrameError("corrupt", "it is not a JSON object")
    try:
        outline = _Outline(body, start.start(1))
        return outline.parse(), memoryview(body)[outline.position :]
    except ValueError as error:
        problem = error.msg if isinstance(error, json.JSONDecodeError) else first_line(error)
        raise BadFrameError("corrupt", f"its JSON is not valid ({problem[:100]})") from None


def as_bytes(text: str | bytes) -> bytes:
    return text.encode(errors="backslashreplace") if isinstance(text, str) else text


def as_text(value: object) -> str | None:
    """A name or an id, even a number. Binary ones, such as Java's longs, stay distinct and legible."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str | bytes):
        raw = as_bytes(value[:LONGEST_TEXT])
        if len(raw) > 4 * LONGEST_STREAM_NAME:  # Escaping is slow, and this is no name.
            return raw.decode(errors="replace")
        return (
            _UNSEEN.sub(lambda found: f"\\x{ord(found[0]):02x}", raw.decode(errors="backslashreplace"))
            or None
        )
    return str(value) if isinstance(value, int | float) else None


class _Outline:
    def __init__(self, body: bytes, start: int) -> None:
        self._body = body
        self.position = self._copied = start
        self._pieces: list[bytes] = []
        self._lifted: list[Numbers | bytes] = []
        self._parts = self._numbers = 0
        self._room = LARGEST_OUTLINE

    def parse(self) -> Document:
        depth = 0
        while mark := _MARK.search(self._body, self.position, self._copied + self._room):
            self._count_part()
            self.position = mark.end()
            if mark[0] == b'"':
                self._pass_string()
                self._lift_numbers()
            elif depth := depth + (1 if mark[0] in b"[{" else -1):
                check_count(depth, DEEPEST_NESTING, "levels of nesting")
            else:
                text = b"".join([*self._pieces, self._body[self._copied : self.position]])
                document: Document = json.loads(text.decode(), object_hook=self._put_back)
                return document
        if len(self._body) > self._copied + self._room:
            raise BadFrameError(
                "oversized", f"it has over {LARGEST_OUTLINE // 2**20} MB of JSON beside its data"
            )
        raise ValueError("it is cut short")

    def _pass_string(self) -> None:
        body, start = self._body, self.position
        while (end := body.find(b'"', self.position)) >= 0:
            after_quote, self.position = self.position, end + 1
            if body[end - 1] != ord("\\"):
                break
            if (end - after_quote - len(body[after_quote:end].rstrip(b"\\"))) % 2 == 0:
                break
            self._count_part()
        else:
            raise ValueError("it is cut short")
        if end - start >= LONG_STRING:
            escaped = body.find(b"\\", start, end) >= 0
            text = from_json(body[start - 1 : end + 1]).encode() if escaped else body[start:end]
            self._lift(text, start - 1)

    def _lift_numbers(self) -> None:
        """After a key. A value that is all numbers ends before the next quote or brace."""
        if not (colon := _ARRAY_VALUE.match(self._body, self.position)):
            return
        start, end = colon.end(), len(self._body)
        for stop in b'"{}':
            end = found if (found := self._body.find(stop, start, end)) >= 0 else end
        end = self._body.rfind(b"]", start, end) + 1
        if numbers := Numbers.of(self._body[start:end]):
            self._numbers += numbers.punctuation.count(b",")
            check_count(self._numbers, MOST_NUMBERS, "numbers")
            self.position = end
            self._lift(numbers, start)

    def _lift(self, value: Numbers | bytes, start: int) -> None:
        self._pieces += [self._body[self._copied : start], f'{{"{_LIFTED}":{len(self._lifted)}}}'.encode()]
        self._lifted.append(value)
        self._room -= start - self._copied
        self._copied = self.position

    def _put_back(self, members: Document) -> Any:
        return self._lifted[members[_LIFTED]] if _LIFTED in members else members

    def _count_part(self) -> None:
        self._parts += 1
        check_count(self._parts, MOST_PARTS, "strings and brackets")
