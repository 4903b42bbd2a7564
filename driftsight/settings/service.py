"""The settings of `serve`."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from driftsight.settings.access import BrokerOptions, ListenOptions
from driftsight.settings.formats import FormatOptions
from driftsight.settings.options import MonitorOptions, Options
from driftsight.settings.retraining import RetrainOptions
from driftsight.settings.spellings import count_or_duration


class TopicOptions(BrokerOptions):
    topic: str | None = Field(None, description="Topic of frames.")
    responses_topic: str | None = Field(
        None, description="Topic of the model's responses, if they have one of their own."
    )

    @property
    def traffic_topics(self) -> list[str]:
        return [topic for topic in (self.topic, self.responses_topic) if topic]


class OwnTopicOptions(Options):
    results_topic: str | None = Field(None, description="Topic that gets one record per window.")
    scores_topic: str | None = Field(None, description="Topic that gets one record per frame.")
    dead_letter_topic: str | None = Field(
        None, description="Topic that gets the messages that cannot be used, with the reason."
    )
    features_topic: str | None = Field(
        None, description="Topic by which replicas bring each stream's frames together."
    )

    @property
    def written_topics(self) -> list[str]:
        return [topic for name in OwnTopicOptions.model_fields if (topic := getattr(self, name))]


class ServeOptions(
    RetrainOptions, FormatOptions, OwnTopicOptions, TopicOptions, ListenOptions, MonitorOptions
):
    model: str | None = Field(
        None, description="The metrics' model label. Default: the reference's file name."
    )
    group: str = Field("driftsight", min_length=1, description="Consumer group.")
    state: str = Field("driftsight-state", description="Folder or object-store URL for the streams' state.")
    checkpoint_seconds: float = Field(2.0, gt=0, le=120, description="Time between saves and commits.")
    http_ack: Literal["saved", "scored"] = Field(
        "saved", description="When an HTTP frame is answered. With scored, a crash loses the last seconds."
    )
    lateness: Annotated[timedelta, count_or_duration("", range(0), 1)] = Field(
        timedelta(seconds=10), description="How long a frame waits for earlier ones, and for its response."
    )
    max_lag: Annotated[timedelta | None, count_or_duration("", range(0), 7)] = Field(
        None, description="Skip frames, fairly, to keep the Kafka lag below this. Default: skip none."
    )
    thumbnails: bool = Field(
        False, description="Keep small pictures of a few frames of each stream, to show."
    )
    max_streams: PositiveInt = Field(2000, description="Frames of further streams are rejected.")
    silent_after: Annotated[timedelta | None, count_or_duration("", range(0), 7)] = Field(
        None, description="The pause after which a stream is silent. Default: learned for each."
    )

    @property
    def read_topics(self) -> list[str]:
        return self.traffic_topics + ([self.features_topic] if self.features_topic else [])
