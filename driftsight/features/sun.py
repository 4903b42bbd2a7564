"""Where the sun stands in the sky."""

from datetime import UTC, datetime

from astral import Observer
from astral.sun import zenith_and_azimuth


def sun_position(latitude: float, longitude: float, seconds: float) -> tuple[float, float]:
    """Degrees above the horizon, with refraction, and clockwise from north, at `seconds` since 1970.

    >>> [round(angle) for angle in sun_position(45, 0, 1718971320)]  # Noon at midsummer: 90 - 45 + 23.4.
    [68, 180]
    """
    zenith, azimuth = zenith_and_azimuth(Observer(latitude, longitude), datetime.fromtimestamp(seconds, UTC))
    return 90 - zenith, azimuth
