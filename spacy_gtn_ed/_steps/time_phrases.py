"""An event's date, from its `time` argument and the day on which the text was published."""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser
from dateutil.relativedelta import relativedelta

MAX_LENGTH = 100
PAST, FUTURE = -1, 1  # A direction of 0 is unknown.

_CONTEXT = 300  # Characters of the sentence that are read on each side.
_NAMES = parser.parserinfo()
_MONTH = "(?:{})".format("|".join(name.lower() for names in _NAMES.MONTHS for name in names))
_WEEKDAY = "(?:{})".format("|".join(name.lower() for names in _NAMES.WEEKDAYS for name in names))
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_COUNTS = "a one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: max(1, number) for number, word in enumerate(_COUNTS.split())}
_NUMBER = "|".join([r"\d{1,3}", *_NUMBERS])
_STEPS = {"last": PAST, "this past": PAST, "this": 0, "next": FUTURE, "this coming": FUTURE}
_STEP = "|".join(_STEPS)
_NEAR_DAYS = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_DAY_PART = "morning|afternoon|evening"

_ZONE = r"(?:utc|gmt|[a-z]{1,2}[sde]t|(?:local|eastern|central|pacific) time)"
_CLOCK = re.compile(
    rf"(?:\b(?:about|around|approximately|at) )*\b(?:\d\d?(?:[:.]\d\d){{0,2}} ?[ap]\.?m\b\.?"
    rf"|\d\d?(?::\d\d){{1,2}}|\d{{4}}(?= (?:hours|utc|gmt|bst|local)\b))(?: hours)?"
    rf"(?: (?!last|past|next){_ZONE}\b)?"
)
# Words that only narrow a day, a month or a year.
_NARROWING = re.compile(
    r"\b(?:the|of|on|in|at|earl(?:y|ier)|later?|mid|middle|start|beginning|end|hours|local time"
    rf"|{_DAY_PART}|(?<!last )night|noon|spring|summer|autumn|fall"
    r"|(?:first|second|third|fourth|final)[ -](?:quarter|half)|q[1-4])\b-?|['’]s\b|[,.()]"
)
_CALENDAR = re.compile(
    rf"(?:{_WEEKDAY} )?(?:(?P<step>{_STEP}) )?"
    rf"(?P<date>{_MONTH}(?: {_DAY})?|{_DAY} {_MONTH})"
    rf"(?: (?P<year>{_YEAR})| (?P<year_step>{_STEP}) year)?"
)
# These make the time a limit of the event, and not its date.
_LIMIT = re.compile(r"\b(?:since|until|till|by|before|after|between|through|to|ahead of)\s+$", re.I)
# A clock's reading, or a time that counts from another: "at 1930", "the next month".
_NO_DATE = re.compile(r"\bat \d{4}$|\bthe (?:next|last) \w+$", re.I)
_RANGE = re.compile(r"\s*(?:[-–—]+\s*\d|(?:to|until|through)\s+(?:\w+\s+)?\d)", re.I)
_AHEAD = re.compile(r"\b(?:will|won['’]t|shall|(?:is|are) (?:\w+ )?to|could|might|plans?)\b", re.I)
_BEHIND = re.compile(r"\b(?:was|were|had|did|\w{2,}[^e\W]ed)\b", re.I)
_YEARS = re.compile(rf"\b{_YEAR}\b(?! (?:UTC|GMT))")


def event_date(
    time_text: str, published: date | None, status: str | None, sentence: str | None
) -> str | None:
    """An ISO day, month or year, no more exact than the text, or None if it is unsure."""
    if not 0 < len(time_text) <= MAX_LENGTH:
        return None
    before, _, after = (sentence or "").partition(time_text)
    before, after, core = before[-_CONTEXT:], after[:_CONTEXT], _core(time_text)
    is_limit = _LIMIT.search(before[-20:]) and after[:2].lower() not in ("'s", "’s")
    if is_limit or _RANGE.match(after) or _NO_DATE.search(f"{before[-5:]}{time_text}"):
        return None
    direction = _direction(status, f"{before} {after}")
    # In "He left in 1990 and died in May", the year is not the article's.
    elsewhen = published is not None and any(
        (int(year) - published.year) * (direction or PAST) > 0 for year in _YEARS.findall(before)
    )
    try:
        return _resolve(core, published, direction, elsewhen)
    except (ValueError, OverflowError):  # Such as 31 June.
        return None


def _direction(status: str | None, sentence: str) -> int:
    if status in ("actual", "future"):
        return PAST if status == "actual" else FUTURE
    return FUTURE * bool(_AHEAD.search(sentence)) + PAST * bool(_BEHIND.search(sentence))


@lru_cache(4096)
def _core(text: str) -> str:
    """Keep what names a day, a month or a year: "monday" of "about 9 pm on Monday night"."""
    text = _CLOCK.sub(" ", " ".join(text.lower().split()))
    text = re.sub(rf"\bthis (?:{_DAY_PART})\b", "today", text)
    text = re.sub(r"\bthis (?:spring|summer|autumn|fall)\b", "this year", text)
    return " ".join(_NARROWING.sub(" ", text).split())


@lru_cache(4096)
def _resolve(core: str, published: date | None, direction: int, elsewhen: bool) -> str | None:
    if re.fullmatch(_YEAR, core):
        return core
    if re.fullmatch(rf"{_YEAR}-\d\d-\d\d", core):
        return date.fromisoformat(core).isoformat()
    if found := _CALENDAR.fullmatch(core):
        return _calendar_date(found, published, direction, elsewhen)
    if published is None:
        return None
    if core in _NEAR_DAYS:
        return _shifted(published, _NEAR_DAYS[core], "day")
    if found := re.fullmatch(rf"(?:({_STEP}) )?({_WEEKDAY})", core):
        return _weekday(_NAMES.weekday(found[2]), found[1], published, direction)
    if found := re.fullmatch(rf"({_STEP}) (week|month|year)", core):
        return _shifted(published, _STEPS[found[1]], found[2])
    if found := re.fullmatch(rf"({_NUMBER}) (day|week|month|year)s? ago", core):
        return _shifted(published, -(_NUMBERS.get(found[1]) or int(found[1])), found[2])
    return None


def _shifted(published: date, count: int, unit: str) -> str | None:
    day = published + relativedelta(**{f"{unit}s": count})
    if unit == "week":  # It gives its month, if it lies within one.
        monday = day - timedelta(day.weekday())
        return day.isoformat()[:7] if monday.month == (monday + timedelta(6)).month else None
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[unit]]


def _weekday(weekday: int, step: str | None, published: date, direction: int) -> str | None:
    """In the news, a bare weekday may be the day of publication."""
    told = _STEPS.get(step or "this", 0)
    if step == "next" and weekday > published.weekday():
        return None  # People differ on whether that is in this week or the next.
    if not (direction := told or direction):
        return published.isoformat() if weekday == published.weekday() else None
    start = published + timedelta(told)
    days = direction * (weekday - start.weekday()) % 7
    return (start + timedelta(direction * days)).isoformat()


def _calendar_date(
    found: re.Match[str], published: date | None, direction: int, elsewhen: bool
) -> str | None:
    has_day = any(map(str.isdigit, found["date"]))
    length = 10 if has_day else 7
    # "May 45" must not be read as a year. A leap year has every day.
    named = parser.parse(f"{found['date']} 2000", default=datetime(2000, 1, 1)).date()
    if found["year"]:
        return named.replace(year=int(found["year"])).isoformat()[:length]
    if published is None:
        return None
    year = published.year
    if found["year_step"] or found["step"] == "this":
        year += _STEPS[found["year_step"] or "this"]
        return named.replace(year=year).isoformat()[:length]
    months = named.month - published.month
    order = months or (named.day - published.day) * has_day
    if told := _STEPS.get(found["step"], 0):
        year += told * (order * told <= 0)
    elif elsewhen:
        return None
    else:
        if direction:
            year += direction * (order * direction < 0)
        else:
            year -= round(months / 12)
        # Nearly a year away, a wrong direction is likelier, and with none, only the near is sure.
        if abs(months + 12 * (year - published.year)) > (10 if direction else 3):
            return None
    return named.replace(year=year).isoformat()[:length]
