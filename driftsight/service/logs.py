"""One JSON object per line on standard error, from us and from our libraries."""

import logging
import time
from collections.abc import Hashable

import structlog
from structlog.typing import Processor

REPEAT_SECONDS = 60
MOST_REMEMBERED = 1000


def configure_logs() -> None:
    stamps: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso", key="time"),
    ]
    formatter = structlog.stdlib.ProcessorFormatter
    structlog.configure(
        processors=[*stamps, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    rendering: list[Processor] = [
        formatter.remove_processors_meta,
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(formatter(processors=rendering, foreign_pre_chain=stamps))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)


class Repeats:
    """Lets a fault that recurs all the time be logged once a minute."""

    def __init__(self) -> None:
        self._seen: set[Hashable] = set()
        self._since = time.monotonic()

    def is_new(self, fault: Hashable) -> bool:
        now = time.monotonic()
        if now - self._since > REPEAT_SECONDS or len(self._seen) >= MOST_REMEMBERED:
            self._seen, self._since = set(), now
        new = fault not in self._seen
        self._seen.add(fault)
        return new
