"""Mend a model's `time` arguments, where the words around them show that they are wrong."""

import re
from dataclasses import replace

from .._events import EventMention, Mention
from .phrases import plain_role
from .time_expressions import Times

_NUMBER = re.compile(r"\d[\d,]*")
_PHONE = re.compile(r"[\d() -]*\d{3}-\d{4}")
_RECORD_SINCE = re.compile(
    r"\b(?:worst|first|(?:high|deadli|larg|bigg|strong)est)(?: \w+){0,3} since \Z"
)
_BEFORE_A_CLOCK = {"at", "about", "around", "after", "before", "by", "until"}


def is_time(argument: Mention) -> bool:
    return plain_role(argument.label) == "time"


def mend_times(event: EventMention, times: Times) -> EventMention:
    """Labelled arguments have no score, and stay as they are."""
    arguments = sorted(event.arguments or ())
    if not any(map(is_time, arguments)) or any(a.score is None for a in arguments):
        return event
    mended = [argument for argument in arguments if not is_time(argument)]
    last: Mention | None = None
    for time in filter(is_time, arguments):
        if _is_number(time, times) or _is_comparison(time, event, times):
            continue
        time = _without_count(time, mended, times)
        whole = times.expression(time, event)
        if last and whole.is_whole and whole.start <= last.start:  # "May 10" and "2010".
            mended.remove(last)
            time = replace(last, end=max(last.end, time.end))
        elif whole.pieces and whole.pieces[0].kind == "feast":
            time = replace(time, start=whole.start)
        elif whole.pieces and whole.pieces[0].kind in ("weekday", "near"):
            time = _without_name(time, whole.pieces[0].start, mended, times)
        mended.append(last := time)
    return event if sorted(mended) == arguments else replace(event, arguments=tuple(sorted(mended)))


def _is_number(time: Mention, times: Times) -> bool:
    """A count, a house's number or a telephone's."""
    words, token = times.text[time.start : time.end], times.token(time.start)
    if not _NUMBER.fullmatch(words):
        return bool(_PHONE.fullmatch(words))
    is_clock = times.neighbour(token, -1).lower_ in _BEFORE_A_CLOCK and token.dep_ != "nummod"
    return not is_clock and times.is_count(token)


def _is_comparison(time: Mention, event: EventMention, times: Times) -> bool:
    """In "the toll was the worst since May", May is the time of an earlier event."""
    before = times.text[max(0, time.start - 60) : time.start]
    return event.start < time.start and bool(_RECORD_SINCE.search(before))


def _without_count(time: Mention, others: list[Mention], times: Times) -> Mention:
    """Take "20" from "in March 20 people died". It goes to the one of `others` that it counts."""
    if not times.counts_in_a_month(number := times.token(time.end - 1)):
        return time
    month, following = times.neighbour(number, -1), times.neighbour(number, 1)
    others[:] = [replace(o, start=number.idx) if o.start == following.idx else o for o in others]
    return replace(time, start=min(time.start, month.idx), end=month.idx + len(month))


def _without_name(time: Mention, day: int, others: list[Mention], times: Times) -> Mention:
    """Take "Kampala" from "Kampala Monday". It goes into `others`, if it is shown to be a place."""
    name = times.doc[times.token(time.start).i : times.token(day).i]
    words = [word for word in name if not (word.is_space or word.is_punct)]
    if not words or any(word.tag_ not in ("NNP", "NNPS") for word in words):
        return time
    previous, end = times.neighbour(words[0], -1), words[-1].idx + len(words[-1])
    if previous.lower_ == "on":  # "On Founders Monday".
        return time
    places = [other for other in others if plain_role(other.label) == "place"]
    if touching := [p for p in places if p.start < end and p.end > previous.idx]:
        # A name replaces "the capital", and completes "New" or "Kampala".
        place = touching[0]
        is_name = times.text[place.start].isupper()
        others.remove(place)
        others.append(
            replace(place, start=min(place.start, time.start) if is_name else time.start, end=end)
        )
    elif not places and time.label == "time" and previous.lower_ in ("in", "near"):
        others.append(Mention(time.start, end, "place", time.score))
    return replace(time, start=day)
