"""How users spell the values of settings."""

import re
from datetime import timedelta

from pydantic import BeforeValidator

from driftsight.settings.secrets import SECRET_PROPERTY

SECONDS_IN = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def split_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def join_commas(value: object) -> object:
    return ",".join(map(str, value)) if isinstance(value, list) else value


def upper_case(value: object) -> object:
    return value.upper() if isinstance(value, str) else value


def width_and_height(value: object) -> object:
    parts = re.split(r"\s*[xX,]\s*", str(value).strip()) if isinstance(value, str | int) else value
    return parts * 2 if isinstance(parts, list) and len(parts) == 1 else parts


def count_or_duration(unit: str, counts: range, longest_days: int) -> BeforeValidator:
    def parse(value: object) -> int | timedelta | None:
        if value is None:
            return None
        text = f"{value.total_seconds()}s" if isinstance(value, timedelta) else str(value).strip().lower()
        if text.isdecimal() and len(text) < 10 and int(text) in counts:
            return int(text)
        if match := re.fullmatch(r"(\d+\.?\d*) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)", text):
            seconds = float(match[1]) * SECONDS_IN[match[2][0]]
            if 1 <= seconds <= longest_days * SECONDS_IN["d"]:
                return timedelta(seconds=seconds)
        count = f"{counts[0]} to {counts[-1]} {unit}, or " if counts else ""
        raise ValueError(f"give {count}a duration from 1s to {longest_days}d, such as 30s, 5m or 2h")

    return BeforeValidator(parse)


def spell_span(span: int | timedelta) -> int | str:
    return span if isinstance(span, int) else f"{span.total_seconds()}s"


def frame_rate(value: object) -> float | str:
    text = str(value).strip().lower()
    if text in ("auto", "none"):
        return text
    if re.fullmatch(r"\d*\.?\d+", text) and 0 < float(text) <= 1000:
        return float(text)
    raise ValueError("give auto, none, or up to 1000 frames a second, such as 2 or 0.1")


def key_values(value: object) -> object:
    """A comma separates only where a key follows it.

    >>> key_values("debug=broker,security, client.id = a=b,")
    {'debug': 'broker,security', 'client.id': 'a=b'}
    """
    if isinstance(value, dict):
        return value
    text = str(join_commas(value)).strip().removesuffix(",")
    before, *parts = re.split(r"(?:^|,)\s*([\w.]+)\s*=", text)
    if before:
        raise ValueError("give KEY=VALUE,KEY=VALUE")
    keys, values = parts[::2], parts[1::2]
    # What follows a secret may be part of it, and would be quoted in an error as an unknown key.
    if any(SECRET_PROPERTY.search(key) for key in keys[:-1]):
        raise ValueError("a secret must come last, or else on a line of its own in the YAML file")
    return dict(zip(keys, map(str.strip, values), strict=True))
