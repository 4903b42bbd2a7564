"""Counts and durations in words."""


def counted(number: float, noun: str) -> str:
    """
    >>> counted(1, "frame"), counted(1200, "frame")
    ('1 frame', '1,200 frames')
    """
    return f"{number:,.0f} {noun}{'s' * (number != 1)}"


def span(seconds: float) -> str:
    """
    >>> span(61), span(200), span(9000)
    ('61 seconds', '3 minutes', '2 hours')
    """
    if seconds >= 7200:
        return counted(seconds // 3600, "hour")
    return counted(int(seconds), "second") if seconds < 120 else counted(seconds // 60, "minute")
