"""Frames that lie in object storage, fetched only from the folders that the operator lists."""

import asyncio
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

from driftsight.errors import BadFrameError, first_line
from driftsight.features.frames import Content
from driftsight.settings import FormatOptions
from driftsight.settings.formats import STORE_URL

if TYPE_CHECKING:
    from obstore.store import ObjectStore

AT_ONCE = 32
LARGEST_OBJECT_BYTES = 16 * 2**20
LONGEST_LINK = 2048

# An empty, `.` or `..` part of a path, a backslash or a control character.
_DETOUR = re.compile(r"(?:^|/)\.{0,2}(?:/|$)|[\\\x00-\x1f\x7f]")


class Link(bytes):
    """A frame's content that is yet to be fetched: the URL, in UTF-8."""


class Links:
    """Safe to call from any thread that runs no event loop."""

    def __init__(self, options: FormatOptions) -> None:
        self._prefixes, self._seconds = tuple(options.link_prefixes), options.link_seconds
        self._stores: dict[str, ObjectStore] = {}

    def fetch(self, contents: Sequence[Content]) -> list[Content | BadFrameError]:
        """Other contents pass through. Each round of `AT_ONCE` links ends within the time limit."""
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
            store = self._store(url)
            # The client's own timeout starts anew with each try, and setting it drops AWS_ALLOW_HTTP.
            async with asyncio.timeout(self._seconds):
                found = await store.get_async(key)
                if found.meta["size"] > LARGEST_OBJECT_BYTES:
                    raise BadFrameError(
                        "oversized", f"it links to more than {LARGEST_OBJECT_BYTES // 2**20} MB"
                    )
                return bytes(await found.bytes_async())
        except BadFrameError as error:
            return error
        except TimeoutError:
            problem = f"gave no frame within --link-seconds {self._seconds:g}"
        except FileNotFoundError:
            problem = "leads to no object"
        except Exception as error:  # The library's errors have no one base.
            problem = f"cannot be read: {first_line(error)[:300]}"
        return BadFrameError("unreadable", f"its link {_shown(link)!r} {problem}")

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

    def _store(self, url: str) -> "ObjectStore":
        from obstore.store import from_url

        if url not in self._stores:
            self._stores[url] = from_url(url)
        return self._stores[url]


def _shown(link: Link) -> str:
    """Without a signature or a password."""
    return re.sub(r"//[^/]*:[^/]*@", "//", link[:LONGEST_LINK].decode(errors="replace")).partition("?")[0][
        :200
    ]
