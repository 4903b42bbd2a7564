"""The HTTP routes with which an operator inspects, replaces and rolls back streams' baselines."""

from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from driftsight.errors import DriftsightError
from driftsight.monitor.inspection import BaselineReport
from driftsight.service.ledger import Ledger


class BaselineChange(BaseModel):
    stream: str
    action: Literal["relearn", "rollback"]


def baseline_routes(ledger: Ledger, checkpoint_seconds: float) -> APIRouter:
    routes = APIRouter()
    unknown = {"description": "This replica does not have the stream."}

    @routes.get("/v1/baselines", responses={404: unknown})
    def get_baselines(stream: str | None = None) -> list[BaselineReport]:
        """The baselines of this replica's streams, or of one of them."""
        reports = ledger.baselines(stream)
        if stream is not None and not reports:
            raise HTTPException(404, f"This replica does not have the stream {stream!r}.")
        return reports

    @routes.post(
        "/v1/baselines",
        responses={
            404: unknown,
            409: {"description": "There is nothing to roll back."},
            503: {"description": "The change may not last, since state cannot be read or saved."},
        },
    )
    def change_baseline(change: BaselineChange) -> BaselineReport:
        """Learn a new baseline from the stream's next frames, or undo that. Answers once it is saved."""
        get_baselines(change.stream)
        try:
            report, saved = ledger.change_baseline(change.stream, change.action)
        except DriftsightError as error:
            raise HTTPException(409, str(error)) from None
        except OSError:
            raise HTTPException(503, "The earlier baseline cannot be read just now.") from None
        if not saved.wait(checkpoint_seconds + 10):
            raise HTTPException(503, "The change is made but not saved yet. Look before you repeat it.")
        return report

    return routes
