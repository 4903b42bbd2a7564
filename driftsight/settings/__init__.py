"""Flags, `DRIFTSIGHT_*` variables and the YAML file all end up in `Settings`."""

from driftsight.settings.loading import load_settings, validated
from driftsight.settings.options import (
    STOCK_ENCODER,
    DetectorOptions,
    EncoderOptions,
    FitOptions,
    MonitorOptions,
    RuntimeOptions,
    ServeOptions,
    Settings,
    WatchOptions,
)

__all__ = [
    "STOCK_ENCODER",
    "DetectorOptions",
    "EncoderOptions",
    "FitOptions",
    "MonitorOptions",
    "RuntimeOptions",
    "ServeOptions",
    "Settings",
    "WatchOptions",
    "load_settings",
    "validated",
]
