"""Frames that lie in object storage, fetched only from the folders that the operator lists."""

import asyncio
import re
from collections.abc import Sequence
from urllib.parse import unquote

from driftsight.errors import BadFrameError
from driftsight.features.frames import Content
from driftsight.service.wire.linked_store import LinkedStore, UnreadableError
from driftsight.settings import FormatOptions
from driftsight.settings.formats import STORE_URL

AT_ONCE = 32
LONGEST_LINK = 2048

# An empty, `.` or `..` part of a path, a backslash or a control character.
_DETOUR = re.compile(r"(?:^|/)\.{0,2}(?:/|$)|[\\\x00-\x1f\x7f]")


class Link(bytes):
    """A frame's content that is yet to be fetched: the URL, in UTF-8."""


class StoreOutageError(BadFrameError):
    """The link may be good, so whoever can should try it again later."""


class Links:
    """Safe to call from any thread that runs no event loop."""

    def __init__(self, options: FormatOptions) -> None:
        self._options, self._prefixes = options, tuple(options.link_prefixes)
        self._stores: dict[str, LinkedStore] = {}

    def fetch(self, contents: Sequence[Content]) -> list[Content | BadFrameError]:
        """Other contents pass through. Each round of `AT_ONCE` links ends within twice the time limit."""
        results: list[Content | BadFrameError] = list(contents)
        links = [(place, content) for place, content in enumerate(contents) if isinstance(content, Link)]
        for start in range(0, len(links), AT_ONCE):
            places, wanted = zip(*links[start : start + AT_ONCE], strict=True)
            for place, result in zip(places, asyncio.run(self._fetch_together(wanted)), strict=True):
                results[place] = result
        return results

    async def _fetch_together(self, links: Sequence[Link]) -> list[bytes | BadFrameError]:
        return await asyncio.gather(*map(self._fetch_one, links))

    async def _fetch_one(self, link: Link) -> bytes | BadFrameError:
        try:
            url, key = self._allowed(link)
            return await self._stores.setdefault(url, LinkedStore(url, self._options)).read(key)
        except BadFrameError as error:
            return error
        except UnreadableError as error:
            kind = StoreOutageError if error.may_pass else BadFrameError
            return kind("unreadable", f"its link {_shown(link)!r} {error}")

    def _allowed(self, link: Link) -> tuple[str, str]:
        """Keys are literal. One that would stray if a proxy decoded it is refused all the same."""
        url, shown = link[: LONGEST_LINK + 1].decode(errors="replace"), _shown(link)
        if not url.startswith(self._prefixes) or not (parts := STORE_URL.fullmatch(url)):
            raise BadFrameError(
                "forbidden_link", f"it links to {shown!r}, which is under none of --link-prefixes"
            )
        if len(link) > LONGEST_LINK or _DETOUR.search(unquote(unquote(parts["key"]))):
            raise BadFrameError("forbidden_link", f"its link {shown!r} is not a plain path to an object")
        return parts["store"], parts["key"]


def _shown(link: Link) -> str:
    """Without a signature or a password."""
    url = link[:LONGEST_LINK].decode(errors="replace")
    return re.sub(r"//[^/]*:[^/]*@", "//", url).partition("?")[0][:200]
