"""Takes messages over HTTP as `serve` does, and hands them to the main thread one at a time."""

import asyncio
import queue
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from fastapi import FastAPI, HTTPException, Request

from driftsight.errors import BadFrameError
from driftsight.monitor.results import Rejection
from driftsight.service.capture.arrivals import TICK_SECONDS, Arrival, Traffic
from driftsight.service.http.bodies import BodyBudget, read_message
from driftsight.service.http.ingest import refusal
from driftsight.service.http.listening import http_server, listen
from driftsight.service.transports import from_request
from driftsight.service.wire.messages import Message
from driftsight.settings import ListenOptions


class _Handover:
    """A sender is answered only after its message has been dealt with, which also slows it down."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._waiting: queue.SimpleQueue[tuple[Arrival, Future[bool]]] = queue.SimpleQueue()
        self._in_hand: Future[bool] | None = None

    async def give(self, message: Message, problem: BadFrameError | None = None) -> None:
        arrival, taken = Arrival(self._clock(), message, problem), Future[bool]()
        taken.set_running_or_notify_cancel()  # From now on, a sender that leaves cannot cancel it.
        self._waiting.put((arrival, taken))
        if not await asyncio.wrap_future(taken) or arrival.surplus:
            raise HTTPException(503, "No more messages are taken.")
        if error := arrival.problem:
            raise refusal(Rejection.of(message.id, error))

    def arrivals(self, serving: Future[None]) -> Iterator[Arrival]:
        while not serving.done():
            yield self._next()
            self._answer(taken=True)

    def turn_away(self, serving: Future[None]) -> None:
        """Until the server has stopped."""
        while not serving.done():
            self._answer(taken=False)
            self._next()

    def _next(self) -> Arrival:
        try:
            arrival, self._in_hand = self._waiting.get(timeout=TICK_SECONDS)
        except queue.Empty:
            return Arrival(self._clock())
        return arrival

    def _answer(self, taken: bool) -> None:
        if self._in_hand:
            self._in_hand.set_result(taken)
            self._in_hand = None

    def _clock(self) -> float:
        return time.monotonic() - self._start


@contextmanager
def open_port(options: ListenOptions) -> Iterator[Traffic]:
    handover = _Handover()
    server = http_server(_build_app(handover), options)
    with listen(options) as listener, ThreadPoolExecutor(1, "http") as background:
        host = f"[{options.host}]" if ":" in options.host else options.host
        description = f"Listening for messages on http://{host}:{listener.getsockname()[1]}/. Ctrl-C stops."
        serving = background.submit(server.run, [listener])
        try:
            yield Traffic(handover.arrivals(serving), description)
        finally:
            server.should_exit = True
            handover.turn_away(serving)
        serving.result()


def _build_app(handover: _Handover) -> FastAPI:
    app, budget = FastAPI(openapi_url=None), BodyBudget()

    @app.post("/")
    @app.post("/v1/frames")
    async def post_message(request: Request) -> dict[str, str]:
        try:
            async with read_message(request, budget) as message:
                await handover.give(message)
        except BadFrameError as error:
            await handover.give(from_request(b"", request.headers.raw), error)
        return {"status": "taken"}

    # So that it can stand in for `serve` behind the same probes.
    @app.get("/healthz")
    @app.get("/readyz")
    async def get_health() -> dict[str, str]:
        return {"status": "ok"}

    return app
