"""What `check` and `record` share on the command line."""

from collections.abc import Iterable
from typing import Annotated

import typer

from driftsight.cli.terminal import plain
from driftsight.settings import FormatOptions, ListenOptions, TopicOptions
from driftsight.settings.access import BrokerSecurityOptions

TRAFFIC_PANELS: dict[str, Iterable[str]] = {
    "HTTP": ListenOptions.model_fields,
    "Kafka": TopicOptions.model_fields,
    "Kafka over TLS and SASL": BrokerSecurityOptions.model_fields,
    "Messages": FormatOptions.model_fields,
}
LiveFlag = Annotated[
    bool, typer.Option("--live", help="On Kafka, wait for new messages in place of reading old ones.")
]


def one_line(text: object) -> str:
    return plain(text).replace("\n", "\\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
