"""The page's routes. None waits for a model: the page asks again until its answers are there."""

import json
import secrets
import time
from typing import Annotated, Literal

from fastapi import Body, FastAPI, HTTPException, Query, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp

from driftsight.errors import BadFrameError, DriftsightError
from driftsight.models.explain.methods import METHODS
from driftsight.models.explain.workbench import page
from driftsight.models.explain.workbench.gallery import LARGEST_UPLOAD_BYTES, PREVIEW_SIDE, VIEW_SIDE
from driftsight.models.explain.workbench.guard import UPLOAD_PATH, Guard
from driftsight.models.explain.workbench.models import Cell
from driftsight.models.explain.workbench.worker import Worker

MOST_MODELS, MOST_OPEN_PICTURES = 8, 4
# Of pictures and of predictions in one answer, so that none holds up the page.
MOST_NEWS = 2000

Start = Annotated[int, Query(ge=0)]


def build_app(worker: Worker) -> ASGIApp:
    app, gallery, run = FastAPI(openapi_url=None), worker.gallery, secrets.token_hex(8)

    @app.get("/")
    async def get_page() -> Response:
        return Response(page.page(), media_type="text/html")

    @app.get("/workbench.css")
    async def get_style() -> Response:
        return Response(page.style(), media_type="text/css")

    @app.get("/workbench.js")
    async def get_script() -> Response:
        return Response(page.script(), media_type="text/javascript")

    @app.get("/api/setup")
    async def get_setup() -> Response:
        limits = {"mostOpen": MOST_OPEN_PICTURES, "largestUpload": LARGEST_UPLOAD_BYTES}
        models = [model.description for model in worker.models]
        return _json({"run": run, "methods": list(METHODS), "models": models} | limits)

    @app.get("/api/news")
    async def get_news(pictures: Start = 0, predictions: Start = 0) -> Response:
        """What follows the pictures and the predictions that the page already has."""
        predicted = [vars(each) for each in worker.predictions[predictions : predictions + MOST_NEWS]]
        listed = [
            {"name": picture.name, "flag": picture.flag}
            for picture in gallery.pictures[pictures : pictures + MOST_NEWS]
        ]
        total = len(gallery.pictures)
        return _json({"run": run, "total": total, "pictures": listed, "predictions": predicted})

    @app.post("/api/cells")
    async def ask(
        cells: Annotated[list[Cell], Body(max_length=MOST_MODELS * MOST_OPEN_PICTURES)],
    ) -> Response:
        if any(cell.picture >= len(gallery.pictures) or cell.model >= len(worker.models) for cell in cells):
            raise HTTPException(404, "There is no such image or model.")
        worker.want(cells)
        return _json([_state_of(cell, worker) for cell in cells])

    @app.post(UPLOAD_PATH)
    async def add_picture(request: Request, name: Annotated[str, Query(max_length=255)]) -> Response:
        try:
            number = await run_in_threadpool(gallery.add, name, await request.body())
        except DriftsightError as error:
            raise HTTPException(422, str(error)) from None
        worker.wake()
        return _json(number)

    @app.get("/pictures/{number}/{size}")
    def get_picture(number: int, size: Literal["preview", "view"]) -> Response:
        if not 0 <= number < len(gallery.pictures):
            raise HTTPException(404, "There is no such image.")
        try:
            jpeg = gallery.jpeg(number, PREVIEW_SIDE if size == "preview" else VIEW_SIDE)
        except BadFrameError as error:
            raise HTTPException(422, f"The image cannot be shown: {error}.") from None
        return Response(jpeg, media_type="image/jpeg")

    @app.get("/overlays/{key}")
    async def get_overlay(key: str) -> Response:
        if not (found := worker.explanations.get(key)):
            raise HTTPException(404, "There is no such explanation.")
        return Response(found.overlay, media_type="image/jpeg")

    return Guard(app)


def _state_of(cell: Cell, worker: Worker) -> dict[str, object]:
    if found := worker.explanations.get(cell.key):
        return vars(found) | {"done": True, "overlay": f"overlays/{cell.key}" if found.overlay else None}
    if (job := worker.job) and job.cell == cell:
        return {"seconds": int(time.monotonic() - job.started), "passes": job.passes}
    return {}


def _json(content: object) -> Response:
    # In ASCII, since a file's name may hold bytes that are no text.
    return Response(json.dumps(content, separators=(",", ":")), media_type="application/json")
