"""The HTTP routes that take frames."""

import asyncio
from dataclasses import dataclass
from typing import Any, Literal

import structlog
from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from driftsight.errors import BadFrameError, RejectionReason
from driftsight.monitor.results import Observation, Prediction, Rejection, WindowResult
from driftsight.service.http.admission import Admission
from driftsight.service.http.bodies import BodyBudget, BusyError, read_message
from driftsight.service.intake import Parcel
from driftsight.service.items import Encoded, Skip
from driftsight.service.replica import REQUESTS_AT_ONCE, Replica
from driftsight.service.streams.ledger import Outcomes
from driftsight.service.transports import from_request
from driftsight.service.wire.links import StoreOutageError
from driftsight.service.worker import Worker

_STATUS: dict[RejectionReason, int] = {"oversized": 413, "too_many_streams": 429}
_DOCUMENTATION: dict[str, Any] = {
    "openapi_extra": {
        # The wire formats read these themselves.
        "parameters": [
            {"name": name, "in": place, "description": meaning, "schema": {"type": "string"}}
            for name, place, meaning in [
                ("stream", "query", "The camera, customer or site."),
                ("x-stream", "header", "Names the stream, ahead of the query."),
                ("x-request-id", "header", "Names the frame, and makes a retry safe."),
            ]
        ],
        "requestBody": {
            "required": True,
            "content": {"*/*": {"schema": {"type": "string", "format": "binary"}}},
        },
    },
    "responses": {
        400: {"description": "The message cannot be used; the body says why."},
        408: {"description": "The body came too slowly."},
        413: {"description": "The message is over a limit."},
        429: {"description": "The stream is one more than --max-streams."},
        503: {"description": "The replica is overloaded, or cannot save. Send the message again later."},
    },
}

log = structlog.get_logger()


@dataclass
class FrameReply:
    stream: str
    status: Literal["scored", "queued"] | Skip
    score: float | None = None
    ood: bool = False
    prediction: Prediction | None = None
    window: WindowResult | None = None


@dataclass
class BatchReply:
    """For a batch, or a message with no frames."""

    frames: list[FrameReply]
    rejected: list[Rejection]


def ingest_routes(replica: Replica, worker: Worker) -> APIRouter:
    routes, budget, admission = APIRouter(), BodyBudget(), Admission()
    # The others wait here and not in the pool of threads, which /metrics needs too.
    threads = asyncio.Semaphore(REQUESTS_AT_ONCE)

    @routes.post("/", **_DOCUMENTATION)
    @routes.post("/v1/frames", **_DOCUMENTATION)
    async def post_message(request: Request) -> FrameReply | BatchReply:
        """Take an image, or a request or response in any of the wire formats."""
        if not worker.saving:
            raise _unavailable()
        head = from_request(b"", request.headers.raw, request.query_params.get("stream", ""))
        try:
            admission.check(replica.intake.decoder.stream_of(head))
            async with read_message(request, budget) as message:
                with admission.place():
                    async with threads:
                        return _reply(*await run_in_threadpool(replica.post, message))
        except StoreOutageError:
            raise HTTPException(
                503, "The store that it links to does not answer.", {"Retry-After": "5"}
            ) from None
        except BadFrameError as error:
            raise refusal(replica.reporter.rejected(Rejection.of(head.id, error))) from None
        except BusyError:
            replica.reporter.metrics.count_busy()
            raise
        except OSError as error:
            log.error("cannot take a message", id=head.id, error=str(error))
            raise _unavailable() from None

    return routes


def _reply(parcel: Parcel, outcomes: Outcomes) -> FrameReply | BatchReply:
    reply = BatchReply([], parcel.rejections.copy())
    for frame in (item for item in parcel.items if isinstance(item, Encoded)):
        outcome = outcomes.get(frame, frame.skip)
        if isinstance(outcome, Rejection):
            reply.rejected.append(outcome)
        elif isinstance(outcome, Observation):
            scored = (outcome.score, outcome.ood, outcome.prediction, outcome.window)
            reply.frames.append(FrameReply(frame.stream, "scored", *scored))
        else:
            reply.frames.append(FrameReply(frame.stream, outcome or "queued"))
    if reply.rejected and not reply.frames:
        raise refusal(reply.rejected[0])
    return reply.frames[0] if len(reply.frames) == 1 and not reply.rejected else reply


def refusal(rejection: Rejection) -> HTTPException:
    detail = {"reason": rejection.reason, "message": f"The frame cannot be used: {rejection.message}."}
    return HTTPException(_STATUS.get(rejection.reason, 400), detail)


def _unavailable() -> HTTPException:
    return HTTPException(503, "State cannot be saved just now.", {"Retry-After": "5"})
