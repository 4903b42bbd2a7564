"""The settings of `serve`."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field, PositiveInt

from driftsight.settings.access import BrokerOptions, ListenOptions
from driftsight.settings.formats import FormatOptions
from driftsight.settings.options import MonitorOptions
from driftsight.settings.spellings import count_or_duration


class TopicOptions(BrokerOptions):
    topic: str | None = Field(None, description="Topic of frames.")
    responses_topic: str | None = Field(
        None, description="Topic of the model's responses, if they have one of their own."
    )


class ServeOptions(FormatOptions, TopicOptions, ListenOptions, MonitorOptions):
    model: str | None = Field(
        None, description="The metrics' model label. Default: the reference's file name."
    )
    group: str = Field("driftsight", min_length=1, description="Consumer group.")
    results_topic: str | None = Field(None, description="Topic that gets one record per window.")
    state: str = Field("driftsight-state", description="Folder or object-store URL for the streams' state.")
    checkpoint_seconds: float = Field(2.0, gt=0, le=120, description="Time between saves and commits.")
    max_streams: PositiveInt = Field(2000, description="Frames of further streams are rejected.")
    silent_after: Annotated[timedelta | None, count_or_duration("", range(0), 7)] = Field(
        None, description="The pause after which a stream is silent. Default: learned for each."
    )
