"""Frames that lie in object storage."""

from collections.abc import Sequence

from driftsight.errors import BadFrameError
from driftsight.features.frames import Content
from driftsight.settings import FormatOptions


class Link(bytes):
    """A frame's content that is yet to be fetched: the URL, in UTF-8."""


class Links:
    def __init__(self, options: FormatOptions) -> None:
        self._options = options

    def fetch(self, contents: Sequence[Content]) -> list[Content | BadFrameError]:
        refusal = BadFrameError("forbidden_link", "links are not followed")
        return [refusal if isinstance(content, Link) else content for content in contents]
