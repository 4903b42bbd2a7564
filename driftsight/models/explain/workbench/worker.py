"""The one thread that runs the models: first what the page asks for, and else the next prediction."""

import threading
import time
from dataclasses import dataclass, field

from driftsight.errors import DriftsightError, first_line
from driftsight.models.explain.workbench.cache import Cache
from driftsight.models.explain.workbench.gallery import Gallery
from driftsight.models.explain.workbench.models import Cell, Explanation, Model, Verdict
from driftsight.monitor.results import logger

CACHE_BYTES = 128 * 2**20
# A page asks again far more often, so two pages do not break off each other's work.
FORGOTTEN_SECONDS = 1.5


class _Abandoned(BaseException):
    """No Exception, lest a method take it for a failure of the model."""


@dataclass
class Job:
    cell: Cell
    started: float
    last_wanted: float
    passes: int = 0


@dataclass
class Prediction:
    """Of all models for one picture, or else why there is none."""

    verdicts: list[Verdict] = field(default_factory=list)
    problem: str = ""


class Worker:
    def __init__(self, gallery: Gallery, models: list[Model]) -> None:
        self.gallery, self.models = gallery, models
        # In the gallery's order. It only grows.
        self.predictions: list[Prediction] = []
        self.explanations: Cache[Explanation] = Cache(CACHE_BYTES)
        self.job: Job | None = None
        self._wanted: list[Cell] = []
        self._verdicts: list[Verdict] = []
        self._news, self._stopping = threading.Event(), False

    def want(self, cells: list[Cell]) -> None:
        """They replace those asked for before, so that nobody waits for a view that they have left."""
        if (job := self.job) and job.cell in cells:
            job.last_wanted = time.monotonic()
        self._wanted = cells
        self.wake()

    def wake(self) -> None:
        self._news.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()

    def run(self) -> None:
        while not self._stopping:
            self._news.clear()
            if not self.step():
                self._news.wait()

    def step(self) -> bool:
        """Does the most urgent piece of work, if there is any."""
        if cell := next((cell for cell in self._wanted if not self.explanations.get(cell.key)), None):
            self._explain(cell)
        elif len(self.predictions) < len(self.gallery.pictures):
            self._predict()
        else:
            return False
        return True

    def _explain(self, cell: Cell) -> None:
        self.job = job = Job(cell, time.monotonic(), time.monotonic())

        def on_pass(count: int) -> None:
            job.passes += count
            forgotten = time.monotonic() - job.last_wanted >= FORGOTTEN_SECONDS
            if self._stopping or (forgotten and cell not in self._wanted):
                raise _Abandoned

        try:
            made = self.models[cell.model].explain(self.gallery.pictures[cell.picture], cell, on_pass)
        except _Abandoned:
            return
        except Exception as error:  # A user's model may raise anything, and the other cells must go on.
            made = Explanation([], problem=_message(error))
        finally:
            self.job = None
        self.explanations.put(cell.key, made, len(made.overlay))

    def _predict(self) -> None:
        """One model on one picture, which is the longest that a question waits for predictions."""
        picture = self.gallery.pictures[len(self.predictions)]
        try:
            self._verdicts.append(self.models[len(self._verdicts)].judge(picture))
            if len(self._verdicts) < len(self.models):
                return
            made = Prediction(self._verdicts)
        except Exception as error:  # As above.
            made = Prediction(problem=_message(error))
        self.predictions.append(made)
        self._verdicts = []


def _message(error: Exception) -> str:
    if isinstance(error, DriftsightError):
        return str(error)
    logger.exception("A model failed.")
    return f"The model failed: {first_line(error)}"
