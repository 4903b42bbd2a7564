"""Decides whether an alert gets a request: one for each episode, whichever replicas hear of it."""

import time
from dataclasses import asdict, dataclass

import structlog

from driftsight.service.replica import Replica
from driftsight.service.retraining.advice import Grounds
from driftsight.service.retraining.book import Book, Page
from driftsight.service.retraining.courier import Courier
from driftsight.service.retraining.metrics import Outcome
from driftsight.service.retraining.request import Advising, RetrainingRequest
from driftsight.service.retraining.targets import open_target

REQUESTS_REMEMBERED = 10

log = structlog.get_logger()


@dataclass
class Decision:
    outcome: Outcome
    # The one that was made just now.
    request: RetrainingRequest | None = None


class Trigger:
    def __init__(self, replica: Replica) -> None:
        self._replica, self._options, metrics = replica, replica.options, replica.reporter.metrics
        self.model, self.metrics = metrics.model, metrics.retraining
        # A dry run has a book of its own, so that it uses up no episode and starts no cooldown.
        self._dry_run = self._options.retrain_dry_run
        self._book = Book(replica.storage, self.model, self._dry_run)
        target = open_target(self._options)  # A dry run checks its settings too.
        self.courier = None
        if target and not self._dry_run:
            self.courier = Courier(self._book, target, self.metrics, self._options.retrain_timeout)

    @property
    def enabled(self) -> bool:
        return self._dry_run or self.courier is not None

    def decide(self) -> Decision:
        """The alert only prompts this look: the shared state says who advises. May raise `OSError`."""
        decision = self._decide()
        if decision.request:
            log.warning("retraining request made", dry_run=self._dry_run, request=asdict(decision.request))
        if self.courier:
            self.courier.wake()
        return decision

    def _decide(self) -> Decision:
        if obstacle := self._obstacle(page := self._book.read()):
            return Decision(obstacle)
        advising = [
            Advising(saved, grounds)
            for saved in self._replica.states.read_all()
            if (grounds := saved.advice.grounds(saved.state, self._options.silent_after))
        ]
        episode = [one for one in advising if _is_new(one.grounds, one.saved.state.reference_id, page)]
        if not episode:
            return Decision("same_episode" if advising else "not_advised")
        copies = self._replica.frame_store.copies() if self._replica.frame_store else set()
        request = RetrainingRequest.of(self.model, episode, self._options.retrain_frames, copies)
        self._book.change(lambda now: self._entered(request, now) if now.request == page.request else None)
        # Ours may also have been taken up by a replica that overtook the change.
        if (page := self._book.read()).request != request:
            return Decision(self._obstacle(page) or "same_episode")
        return Decision("dry_run" if self._dry_run else "requested", request)

    def _obstacle(self, page: Page) -> Outcome | None:
        if page.pending:
            return "pending"
        cooling = (
            page.delivered and time.time() < page.delivered + self._options.retrain_cooldown.total_seconds()
        )
        return "cooldown" if cooling else None

    def _entered(self, request: RetrainingRequest, page: Page) -> Page:
        now, span = time.time(), min(self._options.retrain_episode_span, self._options.retrain_cooldown)
        copies = [frame.copy for frame in request.frames if frame.copy]
        return Page(
            request,
            episode_end=now + span.total_seconds(),
            references=[*page.references, request.reference_id][-REQUESTS_REMEMBERED:],
            copies=[*page.copies, copies][-REQUESTS_REMEMBERED:],
            delivered=now if self._dry_run else None,
        )


def _is_new(grounds: Grounds, reference_id: str, page: Page) -> bool:
    """Drift from a retrained reference is news, however soon it shows."""
    return grounds.noticed > page.episode_end or reference_id not in page.references
