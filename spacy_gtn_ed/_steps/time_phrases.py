"""The pieces that a time is made of, such as "Monday" and "last week", and the date they name."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from dateutil import parser
from dateutil.relativedelta import relativedelta

PAST, UNKNOWN, FUTURE = -1, 0, 1

_NAMES = parser.parserinfo()
_MONTH = "(?:{})".format("|".join(name for names in _NAMES.MONTHS for name in names))
_WEEKDAY = "(?:{})".format("|".join(name for names in _NAMES.WEEKDAYS for name in names))
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_COUNTS = "a one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: max(1, number) for number, word in enumerate(_COUNTS.split())}
_UNIT = "(?:day|week|month|year)"
_AGO = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)}) {_UNIT}s? ago"
_STEPS = {"this past": PAST, "this coming": FUTURE, "last": PAST, "this": 0, "next": FUTURE}
_STEP = f"(?:{'|'.join(_STEPS)})"
_NEAR_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1}
_SEASON = "(?:spring|summer|autumn|fall)"
_FEAST = """(?:good|easter|palm|ash|holy|maundy|shrove|whit|black|bloody|super|cyber|remembrance)"""
_CLOCK = (
    r"(?:\d\d?(?:[:.]\d\d){0,2}\s*(?:[ap]\.?m\b\.?|o'clock)|\d\d?(?::\d\d){1,2}"
    r"|\d{4}(?= (?:hours|hrs|utc|gmt|bst|local)\b)|(?<=\bat\s)\d{4})"
)
# By kind. Of two that begin at the same word, the earlier counts.
_PIECES = {
    "feast": f"{_FEAST} {_WEEKDAY}",
    # These count from another time, or are too vague to count with.
    "unsure": (
        r"(?:previous|the following|preceding|that|same|every|each|first|second|third|fourth"
        rf"|the (?:next|last|past)) (?:{_UNIT}|{_WEEKDAY}|{_MONTH}|night|morning|weekend)(?!['’]s)"
        rf"|{_UNIT}s? (?:earlier|later|from)|a (?:week|fortnight) on|fiscal(?: year)?"
        rf"|(?:about|around|over|than|nearly|almost|half|\w+ty|and|or|to)(?: |-){_AGO}"
    ),
    "iso": rf"{_YEAR}-\d\d-\d\d",
    "near": "yesterday|last night|today|tonight|tomorrow|this (?:morning|afternoon|evening)",
    "ago": rf"(?<!\d[.,]){_AGO}",
    "weekend": r"(?:last|this past|(?<=\bover\s)the|(?<=\bduring\s)the|(?<=\bat\s)the) weekend",
    "shift": f"{_STEP} (?:week|month|year)|this {_SEASON}",
    "weekday": f"(?:{_STEP} )?{_WEEKDAY}",
    "month": f"(?:{_STEP} )?{_MONTH}",
    # These only narrow a day, a month or a year.
    "detail": (
        rf"(?:(?:shortly|just) (?:before|after) )?{_CLOCK}|(?:shortly|just) before midnight"
        r"|utc|gmt|(?-i:[A-Z]{1,2}[SDE]T|[ECP]T)|(?:local|eastern|central|pacific) time|hours"
        r"|about|around|approximately|(?:very )?early|late|mid(?:dle|day)?|start|end"
        rf"|(?:earlier|later)(?= (?:on|in|this|last|next|today|tonight|yesterday|{_WEEKDAY})\b)"
        rf"|beginning|(?:pre-?)?dawn|morning|noon|afternoon|evening|night|{_SEASON}"
        r"|(?:first|second|third|fourth|final)(?: |-)(?:quarter|half)|q[1-4]"
    ),
    "year": rf"(?<![$£€#])(?<!\d[.,:/]){_YEAR}(?![.,:/]\d|%)",
    "day": r"(?<![$£€#])(?<!\d[.,:/])[0-3]?\d(?:st|nd|rd|th)?(?![.:/]\d|,\d{3}\b|%)",
}
_PIECE = re.compile(
    r"\b(?=\w)(?:{})(?!\w)".format(
        "|".join(f"(?P<{kind}>{words})" for kind, words in _PIECES.items()).replace(" ", r"\s+")
    ),
    re.IGNORECASE | re.ASCII,
)


class Piece(NamedTuple):
    kind: str
    words: str  # In lower case.
    start: int
    end: int


class Viewpoint(NamedTuple):
    """Where a time is seen from."""

    today: date | None
    drift: int = 0  # 1 if it was late in the day, and so tomorrow elsewhere. -1 if it was early.
    direction: int = UNKNOWN
    story_year: int | None = None  # The year that the text has just been telling of.


def find_pieces(text: str, start: int, end: int) -> list[Piece]:
    return [
        Piece(str(found.lastgroup), " ".join(found[0].lower().split()), *found.span())
        for found in _PIECE.finditer(text, start, end)
    ]


def resolve(pieces: Iterable[Piece], view: Viewpoint) -> str | None:
    """An ISO day, month or year, no more exact than the pieces, or None if it is unsure."""
    said: dict[str, str] = {}
    for kind, words, *_ in pieces:
        if kind != "detail" and said.setdefault(kind, words) != words:
            return None
    try:
        return _resolve(said, view)
    except (ValueError, OverflowError):  # Such as 31 June.
        return None


def _resolve(said: dict[str, str], view: Viewpoint) -> str | None:
    """A weekday or a day's number must fit the day that the other pieces name."""
    weekday = said.pop("weekday", "")
    if "near" in said and "month" in said:  # "Yesterday (May 5)".
        del said["near"]
    if "month" in said:
        found = _calendar_date(said, view, is_checked=bool(weekday))
    elif weekday and said.keys() <= {"shift", "day"}:
        found = _weekday(weekday, said.get("shift"), view)
    elif len(said) == 1:
        found = _one_piece(*said.popitem(), view)
    else:
        return None
    if not found or not weekday:
        return found
    day = date.fromisoformat(found)  # "A Monday in May" names no day, and raises.
    fits = day.weekday() == _NAMES.weekday(weekday.split()[-1])
    return found if fits and _number(said.get("day")) in (None, day.day) else None


def _one_piece(kind: str, words: str, view: Viewpoint) -> str | None:
    today = view.today
    if kind == "year":
        return None if today and view.direction == PAST and int(words) > today.year else words
    if kind == "iso":
        return date.fromisoformat(words).isoformat()
    if today is None:
        return None
    if kind == "near":
        return _shifted(today, _NEAR_DAYS.get(words, 0), "day")
    if kind == "shift":
        return _shifted(today, *_step(words))
    if kind == "ago":
        count, unit, _ = words.split()
        return _shifted(today, -(_NUMBERS.get(count) or int(count)), unit.removesuffix("s"))
    if kind == "weekend" and view.direction == PAST and today.weekday() < 5:
        return _month_of(today - timedelta(today.weekday() + 2), days=2)
    return None


def _step(words: str) -> tuple[int, str]:
    """-1 and "week", from "last week". A word alone has the step 0."""
    step, _, name = words.rpartition(" ")
    return _STEPS[step or "this"], name


def _number(day: str | None) -> int | None:
    return int(day.rstrip("stndrh")) if day else None


def _shifted(today: date, count: int, unit: str) -> str | None:
    if unit == "week":
        return _month_of(today + timedelta(7 * count - today.weekday()), days=7)
    if unit == "day":
        return (today + timedelta(count)).isoformat()
    if unit == "month":
        return (today + relativedelta(months=count)).isoformat()[:7]
    return (today + relativedelta(years=count)).isoformat()[:4]


def _month_of(first: date, days: int) -> str | None:
    """A stretch of days gives its month, if it lies within one."""
    return first.isoformat()[:7] if first.month == (first + timedelta(days - 1)).month else None


def _weekday(words: str, shift: str | None, view: Viewpoint) -> str | None:
    if (today := view.today) is None:
        return None
    step, name = _step(words)
    ahead = _NAMES.weekday(name) - today.weekday()
    if shift:
        weeks, unit = _step(shift)
        day = today + timedelta(7 * weeks + ahead)
        # People differ on whether a Sunday begins a week or ends it.
        return (
            day.isoformat()
            if unit == "week" and 6 not in (day.weekday(), today.weekday())
            else None
        )
    if (step == FUTURE and ahead > 0) or (step == PAST and ahead == -1):
        return None  # And on whether these are in this week.
    if step:
        return (today + timedelta(step * (step * ahead % 7 or 7))).isoformat()
    direction = view.direction
    days = direction * ahead % 7
    # What seems six days away may be one day the other way, in another time zone.
    if (days == 6 and view.drift == -direction) or (ahead and not direction):
        return None
    return (today + timedelta(direction * days)).isoformat()


def _calendar_date(said: dict[str, str], view: Viewpoint, is_checked: bool) -> str | None:
    """`is_checked` says that a weekday will show whether the year is right."""
    step, name = _step(said["month"])
    month, day, today = _NAMES.month(name), _number(said.get("day")), view.today
    rest = said.keys() - {"month", "day"}
    if rest == {"year"}:
        year = int(said["year"])
    elif today is None:
        return None
    elif rest == {"shift"}:  # "In May last year", "next month on 2 May".
        period = _shifted(today, *_step(said["shift"])) or ""
        year = int(period[:4])
        if not f"{year}-{month:02}".startswith(period):
            return None
    elif rest:
        return None
    else:
        months = month - today.month
        order = months or (day or today.day) - today.day
        direction = step or view.direction
        if not direction:
            years = -round(months / 12)
        else:
            years = direction if order * direction < 0 or (step and not order) else 0
        year, distance = today.year + years, abs(months + 12 * years)
        if step:  # In June, "last May" may be a month ago or thirteen.
            is_sure = bool(day or years) or distance > 1
        elif said["month"].startswith("this"):
            is_sure = not years or distance <= 3
        else:
            # Nearly a year away, a wrong direction is likelier. With none, only the near is sure.
            is_near = distance <= (10 if direction else 3)
            is_sure = is_checked or (is_near and view.story_year in (None, year))
        if not is_sure:
            return None
    return date(year, month, 1 if day is None else day).isoformat()[: 7 if day is None else 10]
