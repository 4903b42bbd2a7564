"""Only the workbench's own page, on this machine, may use it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from driftsight.models.explain.workbench.gallery import LARGEST_UPLOAD_BYTES

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
)
UPLOAD_PATH = "/api/pictures"
LARGEST_QUESTION_BYTES = 2**18

_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # The next run may give the same numbers to other pictures.
    "Cache-Control": "no-store",
}
# Any port, since a tunnel may change it.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


class Guard:
    """ASGI middleware that decides from the head of a request, before any of its body is read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(scope["path"], Headers(scope=scope))
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, send_guarded)


def _refusal(path: str, headers: Headers) -> tuple[int, str] | None:
    host = headers.get("host", "").lower()
    # A site can point its own name at 127.0.0.1, and then only Host gives it away.
    if not _OWN_HOST.fullmatch(host):
        return 403, "The workbench answers to localhost only."
    # A link may lead to the page itself, which holds no data.
    from_elsewhere = path != "/" and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    if from_elsewhere or headers.get("origin") not in (None, f"http://{host}"):
        return 403, "Pages of other sites may not use the workbench."
    if "transfer-encoding" in headers:
        return 411, "A request must state its length."
    limit = LARGEST_UPLOAD_BYTES if path == UPLOAD_PATH else LARGEST_QUESTION_BYTES
    if int(headers.get("content-length", 0)) > limit:
        return 413, f"The request is larger than {limit / 2**20:g} MB."
    return None
