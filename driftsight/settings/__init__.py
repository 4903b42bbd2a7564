"""Flags, `DRIFTSIGHT_*` variables and the YAML file all end up in `Settings`."""

from driftsight.settings.access import BrokerOptions, ListenOptions
from driftsight.settings.formats import FormatOptions
from driftsight.settings.loading import load_settings, validated
from driftsight.settings.merged import Settings
from driftsight.settings.options import (
    STOCK_ENCODER,
    DetectorOptions,
    EncoderOptions,
    FitOptions,
    MonitorOptions,
    QualityOptions,
    RuntimeOptions,
    WatchOptions,
)
from driftsight.settings.service import ServeOptions, TopicOptions

__all__ = [
    "STOCK_ENCODER",
    "BrokerOptions",
    "DetectorOptions",
    "EncoderOptions",
    "FitOptions",
    "FormatOptions",
    "ListenOptions",
    "MonitorOptions",
    "QualityOptions",
    "RuntimeOptions",
    "ServeOptions",
    "Settings",
    "TopicOptions",
    "WatchOptions",
    "load_settings",
    "validated",
]
