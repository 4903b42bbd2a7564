"""The console's page, and the routes from which it gets its data."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from isal import igzip
from pydantic_core import to_json

from driftsight.reports.console.page import live_page
from driftsight.reports.console.view import Detail, Overview
from driftsight.service.console.board import Board
from driftsight.service.replica import Replica
from driftsight.service.worker import Worker

# The last checkpoint comes after it, and matters more.
LAST_DIGEST_SECONDS = 2
_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def console_routes(replica: Replica, worker: Worker, retrains: bool) -> APIRouter:
    board, (page, policy) = Board(replica, worker, retrains), live_page()

    @asynccontextmanager
    async def sharing(_: FastAPI) -> AsyncIterator[None]:
        stopping = threading.Event()
        thread = threading.Thread(target=board.keep_sharing, args=[stopping], name="digest", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            await asyncio.to_thread(thread.join, LAST_DIGEST_SECONDS)

    routes = APIRouter(lifespan=sharing)

    @routes.get("/", response_class=HTMLResponse)
    async def get_console() -> Response:
        """The console, for a browser."""
        return HTMLResponse(page, headers=_PRIVATE | {"Content-Security-Policy": policy})

    @routes.get("/v1/console")
    def get_overview(request: Request) -> Response:
        """All replicas' streams, the worst first. It is for the console, and may change with any release."""
        return _answer(board.overview(), request)

    @routes.get("/v1/console/stream", responses={503: {"description": "State cannot be read."}})
    def get_stream(name: str, request: Request, heat: bool = False) -> Response:
        """One stream of any replica, or null if there is none of that name. For the console too."""
        try:
            return _answer(board.detail(name, heat), request)
        except OSError:
            raise HTTPException(503, "The stream's state cannot be read.") from None

    return routes


def _answer(content: Overview | Detail | None, request: Request) -> Response:
    body, headers = to_json(content), _PRIVATE
    if "gzip" in request.headers.get("accept-encoding", ""):
        body, headers = igzip.compress(body), headers | {"Content-Encoding": "gzip"}
    return Response(body, headers=headers, media_type="application/json")
