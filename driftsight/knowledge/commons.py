"""Image search on Wikimedia Commons, through the MediaWiki Action API."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from driftsight.errors import DriftsightError
from driftsight.knowledge.fetching import Fetcher, UnusableAnswerError

API = "https://commons.wikimedia.org/w/api.php"
PICTURE_HOSTS = ("https://upload.wikimedia.org/", "https://thumb.wikimedia.org/")
MOST_REQUESTS = 20

_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "generator": "search",
    "gsrnamespace": 6,  # Files.
    "gsrlimit": 50,  # No answer has more thumbnails.
    "prop": "imageinfo",
    "iiprop": "url|extmetadata",
    "iiurlwidth": 500,  # One of the few widths that Wikimedia serves.
    "iiextmetadatafilter": "Artist|LicenseShortName|LicenseUrl",
}


class _Fact(BaseModel):
    value: str | int | float = ""


class _Info(BaseModel):
    thumburl: str = ""
    descriptionurl: str = ""
    # PHP writes an empty mapping as a list.
    extmetadata: dict[str, _Fact] | tuple[()] = ()

    def fact(self, name: str) -> str:
        """The values are HTML."""
        value = dict(self.extmetadata).get(name, _Fact()).value
        return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", str(value))).split())


class _Page(BaseModel):
    title: str
    index: int = 0
    imageinfo: list[_Info] = []


class _Query(BaseModel):
    pages: list[_Page] = []


class _Error(BaseModel):
    code: str
    info: str = ""


class _Answer(BaseModel, alias_generator=lambda name: name.rstrip("_")):
    query: _Query = _Query()
    error: _Error | None = None
    continue_: dict[str, str | int] = {}


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    page: str
    author: str
    licence: str
    licence_url: str


class Commons:
    def __init__(self, contact: str, api: str = API, tell: Callable[[str], None] = lambda _: None) -> None:
        """Wikimedia asks for a `contact` in each request. Another wiki must host its own pictures."""
        if not re.fullmatch(r"[!-~]+@[!-~]+|https?://[!-~]+", contact):
            raise DriftsightError(
                "Wikimedia asks who is calling. Give an email address or a URL in --contact."
            )
        if not (address := re.fullmatch(r"(https?://[\w.:-]+/)[\w./~%-]*", api, re.ASCII)):
            raise DriftsightError(f"--api must be an address such as {API}.")
        self._api = api
        self._hosts = PICTURE_HOSTS if api == API else (address[1],)
        self._fetcher = Fetcher(f"driftsight-bot/{version('driftsight')} ({contact}) Python-urllib", tell)

    def search(self, words: str) -> Iterator[Hit]:
        """Best first. Further results are only asked for as they are used."""
        # Quotes, colons and a leading minus are operators of the search.
        query = _QUERY | {"gsrsearch": " ".join([*re.findall(r"\w+", words), "filetype:bitmap"])}
        onward: dict[str, str | int] = {}
        seen = set()
        for _ in range(MOST_REQUESTS):
            answer = self._parse(self._fetcher.get(f"{self._api}?{urlencode(query | onward)}", self._lags))
            if answer.error:
                raise DriftsightError(f"The search failed: {answer.error.code}: {answer.error.info[:200]}")
            for page in sorted(answer.query.pages, key=lambda page: page.index):
                # A page may come without its details, and again with them in the next answer.
                if page.imageinfo and page.title not in seen:
                    seen.add(page.title)
                    info = page.imageinfo[0]
                    credit = map(info.fact, ("Artist", "LicenseShortName", "LicenseUrl"))
                    yield Hit(page.title, info.thumburl, info.descriptionurl, *credit)
            if not (onward := answer.continue_):
                return

    def download(self, hit: Hit) -> bytes:
        if not hit.url.startswith(self._hosts) or not re.fullmatch(r"[!-~]+", hit.url):
            raise UnusableAnswerError(f"Its picture is not at {' or '.join(self._hosts)}.")
        return self._fetcher.get(hit.url)

    def _lags(self, body: bytes) -> bool:
        """This error comes with the status 200."""
        error = self._parse(body).error
        return error is not None and error.code in ("maxlag", "ratelimited")

    def _parse(self, body: bytes) -> _Answer:
        try:
            return _Answer.model_validate_json(body)
        except ValidationError:
            raise DriftsightError(f"{self._api} does not answer as a MediaWiki API.") from None
