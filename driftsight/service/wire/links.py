"""Frames that lie in object storage, fetched only from the folders that the operator lists."""

import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta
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
    """Safe to call from any thread."""

    def __init__(self, options: FormatOptions) -> None:
        self._prefixes, self._seconds = tuple(options.link_prefixes), options.link_seconds
        self._stores: dict[str, ObjectStore] = {}
        self._opening = threading.Lock()

    def fetch(self, contents: Sequence[Content]) -> list[Content | BadFrameError]:
        """Other contents pass through. Each round of `AT_ONCE` links ends within the time limit."""
        results: list[Content | BadFrameError] = list(contents)
        links = [(place, content) for place, content in enumerate(contents) if isinstance(content, Link)]
        for start in range(0, len(links), AT_ONCE):
            # A pool for each round, so that no link spends its time waiting for another's thread.
            pool = ThreadPoolExecutor(AT_ONCE, "link")
            downloads = {
                place: pool.submit(self._download, link) for place, link in links[start : start + AT_ONCE]
            }
            pool.shutdown(wait=False)
            wait(downloads.values(), self._seconds)
            for place, download in downloads.items():
                results[place] = self._outcome(download)
        return results

    def _outcome(self, download: Future[bytes]) -> bytes | BadFrameError:
        try:
            return download.result(timeout=0)
        except BadFrameError as error:
            return error
        except TimeoutError:
            return BadFrameError(
                "unreadable", f"its link gave no frame within --link-seconds {self._seconds:g}"
            )
        except FileNotFoundError:
            return BadFrameError("unreadable", "its link leads to no object")
        except Exception as error:  # The library's errors have no one base.
            return BadFrameError("unreadable", f"its link cannot be read: {first_line(error)[:300]}")

    def _download(self, link: Link) -> bytes:
        store, key = self._allowed(link)
        found = self._store(store).get(key)
        if found.meta["size"] > LARGEST_OBJECT_BYTES:
            raise BadFrameError("oversized", f"it links to more than {LARGEST_OBJECT_BYTES // 2**20} MB")
        return bytes(found.bytes())

    def _allowed(self, link: Link) -> tuple[str, str]:
        """Keys are literal. One that would stray if a proxy decoded it is refused all the same."""
        url = link[: LONGEST_LINK + 1].decode(errors="replace")
        # The rest of a link may hold a signature or a password.
        shown = re.sub(r"//[^/]*@", "//", url).partition("?")[0][:200]
        if not url.startswith(self._prefixes) or not (parts := STORE_URL.fullmatch(url)):
            raise BadFrameError(
                "forbidden_link", f"it links to {shown!r}, which is under none of --link-prefixes"
            )
        if len(link) > LONGEST_LINK or _DETOUR.search(unquote(unquote(parts["key"]))):
            raise BadFrameError("forbidden_link", f"its link {shown!r} is not a plain path to an object")
        return parts["store"], parts["key"]

    def _store(self, url: str) -> "ObjectStore":
        from obstore.store import from_url

        # The client has limits too, so that a download that was given up on ends soon after.
        limit, pause = timedelta(seconds=self._seconds), timedelta(seconds=0.1)
        backoff = {"init_backoff": pause, "max_backoff": 5 * pause, "base": 2}
        retries = {"backoff": backoff, "max_retries": 2, "retry_timeout": limit}
        with self._opening:
            if url not in self._stores:
                self._stores[url] = from_url(url, client_options={"timeout": limit}, retry_config=retries)  # type: ignore[call-overload]
            return self._stores[url]
