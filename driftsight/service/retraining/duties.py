"""What runs in the background for retraining, apart from the monitoring, which never waits for it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain

from driftsight.service.replica import Replica
from driftsight.service.retraining.book import Book
from driftsight.service.retraining.trigger import Trigger


@contextmanager
def retraining_duties(replica: Replica, trigger: Trigger) -> Iterator[None]:
    with ExitStack() as duties:
        if trigger.courier:
            duties.enter_context(trigger.courier.running())
        if replica.frame_store:
            duties.enter_context(replica.frame_store.running(partial(wanted_copies, replica)))
        yield


def wanted_copies(replica: Replica) -> set[str]:
    """Those that any replica's streams have chosen, and those of the latest requests."""
    chosen = [saved.shortlist.copies for saved in replica.states.read_all()]
    return set(chain(*chosen, *Book(replica.storage, replica.reporter.metrics.model).read().copies))
