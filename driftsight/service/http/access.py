"""Who may use which route. All that is not named here is closed, so a new route is safe as it is."""

import base64
import hmac
import re
from ipaddress import IPv6Address, ip_address
from typing import NamedTuple

import structlog
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from driftsight.service.logs import Repeats
from driftsight.settings import ListenOptions

HEALTH_PATHS = ("/healthz", "/readyz")
METRICS_PATH = "/metrics"
INGEST_PATHS = ("/", "/v1/frames")
READING_METHODS = ("GET", "HEAD")

_LOOPBACK_HOST = re.compile(r"localhost|127(\.\d{1,3}){3}|\[::1\]")
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="driftsight"'}

log = structlog.get_logger()


class Refusal(NamedTuple):
    status: int
    message: str


NO_TOKEN = Refusal(
    401,
    "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`, or as a Basic password. "
    "A sender of frames that cannot do so needs its network in --open-ingest.",
)
CROSS_SITE = Refusal(403, "Pages of other sites may not use this service.")
FOREIGN_HOST = Refusal(403, "With no token, this service answers to localhost only. Set DRIFTSIGHT_TOKEN.")


class Guard:
    """ASGI middleware that decides from the head of a request, before any of its body is read."""

    def __init__(self, app: ASGIApp, options: ListenOptions) -> None:
        self._app = app
        self._token = options.access_token
        self._open_networks = options.open_ingest
        self._own_name = options.host.lower()
        self._repeats = Repeats()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._judge(scope)
        if refusal is None:
            await self._app(scope, receive, send)
            return
        # The operator needs a refused logger's address, for --open-ingest.
        if self._repeats.is_new((refusal, _peer(scope))):
            log.warning("request refused", status=refusal.status, peer=_peer(scope), reason=refusal.message)
        challenge = _CHALLENGE if refusal is NO_TOKEN else None
        await JSONResponse({"detail": refusal.message}, refusal.status, challenge)(scope, receive, send)

    def _judge(self, scope: Scope) -> Refusal | None:
        method, path, headers = scope.get("method"), scope["path"], Headers(scope=scope)
        reading = method in READING_METHODS
        if reading and path in HEALTH_PATHS:
            return None
        # A browser adds a remembered Basic password to the requests of any site.
        if not reading and _is_cross_site(headers):
            return CROSS_SITE
        # Browsers name an origin in every POST, and loggers never do.
        from_logger = method == "POST" and path in INGEST_PATHS and "origin" not in headers
        if self._token is None:
            # A site can point its own name at 127.0.0.1, and then only Host gives it away.
            return None if from_logger or self._is_own_host(headers) else FOREIGN_HOST
        if (reading and path == METRICS_PATH) or (from_logger and self._is_open_to(_peer(scope))):
            return None
        matches = hmac.compare_digest(_offered_token(headers), self._token.get_secret_value().encode())
        return None if matches else NO_TOKEN

    def _is_own_host(self, headers: Headers) -> bool:
        name = re.sub(r":\d+$", "", headers.get("host", "").lower())
        return name == self._own_name or bool(_LOOPBACK_HOST.fullmatch(name))

    def _is_open_to(self, peer: str | None) -> bool:
        if peer is None or not self._open_networks:
            return False
        address = ip_address(peer)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in self._open_networks)


def _peer(scope: Scope) -> str | None:
    return scope["client"][0] if scope.get("client") else None


def _is_cross_site(headers: Headers) -> bool:
    # This one holds even behind a proxy that rewrites Host, but browsers send it to HTTPS and loopback only.
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()


def _offered_token(headers: Headers) -> bytes:
    match headers.get("authorization", "").encode("latin-1").split():
        case [scheme, token] if scheme.lower() == b"bearer":
            return token
        case [scheme, login] if scheme.lower() == b"basic":
            try:
                return base64.b64decode(login).partition(b":")[2]
            except ValueError:
                pass
    return b""
