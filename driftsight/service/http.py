"""The HTTP interface: frames in; metrics and health out."""

import asyncio
import time
from importlib.metadata import version
from typing import Annotated

import structlog
from fastapi import FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.requests import ClientDisconnect

from driftsight.errors import BadFrameError, RejectionReason
from driftsight.features.frames import DEFAULT_STREAM, Frame, check_frame_size
from driftsight.monitor.results import Observation, Rejection, iso_time
from driftsight.service.ledger import Ledger
from driftsight.service.metrics import Metrics
from driftsight.service.records import stream_name
from driftsight.service.worker import Worker

# Further requests wait with their bodies unread, which keeps memory flat.
BODIES_AT_ONCE = 16
UPLOAD_SECONDS = 30
LONGEST_FRAME_ID = 200

_STATUS: dict[RejectionReason, int] = {"oversized": 413, "too_many_streams": 429}
_IMAGE_BODY = {"required": True, "content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}

log = structlog.get_logger()


def build_app(ledger: Ledger, metrics: Metrics, worker: Worker) -> FastAPI:
    app = FastAPI(title="driftsight", version=version("driftsight"), redoc_url=None)
    slots = asyncio.Semaphore(BODIES_AT_ONCE)

    @app.post(
        "/v1/frames",
        openapi_extra={"requestBody": _IMAGE_BODY},
        responses={
            400: {"description": "The frame is empty or corrupt, or its stream's name is too long."},
            408: {"description": "The body came too slowly."},
            413: {"description": "The frame has too many bytes or pixels."},
            429: {"description": "The stream is one more than --max-streams."},
            503: {"description": "State cannot be saved. Send the frame again later."},
        },
    )
    async def post_frame(
        request: Request,
        stream: Annotated[str, Query(description="The camera, customer or site.")] = "",
        x_stream: Annotated[str, Header(description="Names the stream, ahead of the query.")] = "",
        x_request_id: Annotated[str, Header(description="Names the frame in an alarm's reasons.")] = "",
    ) -> Observation:
        """Score one encoded image, and add it to its stream's window."""
        if not worker.saving:
            raise _unavailable()
        # Starlette reads header bytes as Latin-1.
        name = stream_name(x_stream.encode("latin-1")) if x_stream else stream or DEFAULT_STREAM
        arrival = time.time()
        frame_id = x_request_id[:LONGEST_FRAME_ID] or f"http/{name[:80]}/{iso_time(arrival)}"
        async with slots:
            try:
                frame = Frame(frame_id, await _read_body(request), name, arrival)
                outcome = await run_in_threadpool(ledger.ingest, frame)
            except BadFrameError as error:
                outcome = ledger.reject(Rejection.of(frame_id, error))
            except (TimeoutError, ClientDisconnect):
                raise HTTPException(
                    408, f"The body did not arrive within {UPLOAD_SECONDS} seconds."
                ) from None
            except OSError as error:
                log.error("cannot open the stream's state", stream=name, error=str(error))
                raise _unavailable() from None
        if isinstance(outcome, Rejection):
            detail = {"reason": outcome.reason, "message": f"The frame cannot be used: {outcome.message}."}
            raise HTTPException(_STATUS.get(outcome.reason, 400), detail)
        return outcome

    @app.get("/metrics", response_class=Response)
    def get_metrics() -> Response:
        """Prometheus's text format."""
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/healthz")
    async def get_health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz", responses={503: {"description": "Not ready; the body says why."}})
    async def get_readiness() -> dict[str, str]:
        """State can be saved and, if brokers were given, one of them answers."""
        if obstacle := worker.obstacle:
            raise HTTPException(503, obstacle)
        return {"status": "ready"}

    return app


async def _read_body(request: Request) -> bytes:
    check_frame_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async with asyncio.timeout(UPLOAD_SECONDS):
        async for chunk in request.stream():
            body += chunk
            check_frame_size(len(body))
    return bytes(body)


def _unavailable() -> HTTPException:
    return HTTPException(503, "State cannot be saved just now.", {"Retry-After": "5"})
