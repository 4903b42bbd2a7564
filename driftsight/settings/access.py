"""Where the service listens, and how it reaches Kafka."""

from typing import Annotated

from pydantic import BeforeValidator, Field
from pydantic_settings import NoDecode

from driftsight.settings.options import Options
from driftsight.settings.spellings import join_commas, key_values


class ListenOptions(Options):
    host: str = Field("127.0.0.1", description="Address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="Port to listen on; 0 takes a free one.")


class BrokerOptions(Options):
    brokers: Annotated[str | None, BeforeValidator(join_commas)] = Field(
        None, description="Kafka brokers, HOST:PORT. Without them, HTTP alone."
    )
    kafka: Annotated[dict[str, str | bool], NoDecode, BeforeValidator(key_values)] = Field(
        {}, description="More librdkafka properties, as KEY=VALUE,KEY=VALUE."
    )
