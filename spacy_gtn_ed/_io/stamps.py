"""The time of day in a stamp, which shows whether its day may not be the writer's."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time

_CLOCK = re.compile(
    r"(?<![\d:+-])(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([AP]M)? ?"
    r"((?:Z|UTC|GMT|\+00(?::?00)?)(?![\w:+-]))?",
    re.IGNORECASE,
)
_UNIX = re.compile(r"(1[0-7]\d{8})(?:\d{3}){0,3}(?:\.\d+)?")


def time_of_day(stamp: object) -> time | None:
    """It has a zone only if that is UTC. Midnight exactly stands for a day with no time."""
    clock = None
    if found := _UNIX.fullmatch(str(stamp)):
        clock = datetime.fromtimestamp(int(found[1]), UTC).timetz()
    elif found := _CLOCK.search(str(stamp)):
        hour, minute, second = (int(number or 0) for number in found.groups()[:3])
        if found[4]:
            hour = hour % 12 + (12 if found[4].upper() == "PM" else 0)
        with suppress(ValueError):
            clock = time(hour, minute, second, tzinfo=UTC if found[5] else None)
    return clock if clock and clock.replace(tzinfo=None) != time() else None
