"""`gtn_event_dates`: give each event its date, from its time and `doc._.published`."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from spacy.language import Language
from spacy.tokens import Doc

from .._errors import InputError
from .._events import EventMention, set_details
from .._io.bad_records import BadRecord
from .._io.days import read_day
from .._io.stamps import time_of_day
from .._pipe.view import event_keys, events_on_tokens
from .cutting import Component
from .tense import direction_of
from .time_arguments import is_time, mend_times
from .time_expressions import Expression, Times
from .time_phrases import Viewpoint, resolve

DATES = "gtn_event_dates"
PUBLISHED = "gtn_published"  # In the user data, as text, which a DocBin can hold.
SAME_DAY_HOURS = range(6, 20)  # Of UTC. Outside them, many newsrooms are at work on another day.


@Language.factory(DATES, requires=["doc.spans", "token.tag", "token.dep"], assigns=["doc.spans"])
def make_dates(nlp: Language, name: str) -> Component:
    if not Doc.has_extension("published"):
        Doc.set_extension("published", getter=_get_published, setter=set_published)
    return add_dates


def _get_published(doc: Doc) -> str | None:
    return doc.user_data.get(PUBLISHED)


def set_published(doc: Doc, value: object) -> None:
    try:
        readings = read_day(value)
    except BadRecord as error:
        raise InputError(f"published is {value!r}, {error}. Write it as 2020-05-06.") from None
    if len({*readings} - {None}) > 1:
        raise InputError(f"published is {value!r}, which has two readings. Write it as 2020-05-06.")
    doc.user_data[PUBLISHED] = str(value) if any(readings) else None


def add_dates(doc: Doc) -> Doc:
    """Mend each event's times, and date it. With no day of publication, it keeps any date."""
    for key in event_keys(doc):
        events = events_on_tokens(doc, key)
        if ends := {a.end for event in events for a in event.arguments or () if is_time(a)}:
            times, views = Times(doc, ends), viewpoints(doc)
            mended = (mend_times(event, times) for event in events)
            known = (e if e.date and not views[0].today else dated(e, times, views) for e in mended)
            set_details(doc, known, key)
    return doc


def viewpoints(doc: Doc) -> list[Viewpoint]:
    """From the day of publication, and then from any other that it may have been for the writer.

    A program may have its own extension of this name, with values that we never checked.
    """
    value = _get_published(doc) or (Doc.has_extension("published") and doc._.published) or None
    with suppress(BadRecord, OverflowError):
        if len(days := [day for day in set(read_day(value)) if day]) == 1:
            if not (clock := time_of_day(value)):
                return [Viewpoint(days[0])]
            drift = 1 if clock.hour >= 12 else -1
            if clock.tzinfo and clock.hour not in SAME_DAY_HOURS:
                days.append(days[0] + timedelta(drift))
            return [Viewpoint(day, drift) for day in days]
    return [Viewpoint(None)]


def dated(event: EventMention, times: Times, views: list[Viewpoint]) -> EventMention:
    """It gets the most exact date that its times give, unless they disagree or one is unsure."""
    found = [times.expression(a, event) for a in event.arguments or () if is_time(a)]
    is_unsure = any("unsure" in time.kinds for time in found)
    found = [time for time in found if time.is_whole and time.kinds != {"detail"}]
    own = (time for time in found if not (is_unsure or times.is_anothers(time, event)))
    dates = sorted((_date_of(time, event, times, views) or "" for time in own), key=len)
    agree = dates and all(part and dates[-1].startswith(part) for part in dates)
    day = dates[-1] if agree else None
    return event if day == event.date else replace(event, date=day)


def _date_of(
    time: Expression, event: EventMention, times: Times, views: list[Viewpoint]
) -> str | None:
    if time.kinds - {"detail"} == {"near"} and times.is_quoted(time):
        return None  # The speaker's "today" may not be the writer's.
    main = next(piece for piece in time.pieces if piece.kind != "detail")
    direction = direction_of(times.token(main.end - 1), times.token(event.start), event.status)
    story = None
    if views[0].today and "month" in time.kinds and "year" not in time.kinds:
        story = times.story_year(time, event, views[0].today, direction)
    if time.kinds.isdisjoint(("near", "ago", "shift")):
        views = views[:1]  # "Monday" is the same day for the writer, but "yesterday" may not be.
    seen = (view._replace(direction=direction, story_year=story) for view in views)
    dates = {resolve(time.pieces, view) for view in seen}
    return dates.pop() if len(dates) == 1 else None
