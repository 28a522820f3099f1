"""`gtn_event_dates`: give each event its date, from its time and `doc._.published`."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

from spacy.language import Language
from spacy.tokens import Doc

from .._errors import InputError
from .._events import EventMention, set_details
from .._io.bad_records import BadRecord
from .._io.days import read_day
from .._pipe.view import event_keys, events_on_tokens
from .cleaning import text_of
from .cutting import Component
from .phrases import plain_role
from .time_phrases import event_date

DATES = "gtn_event_dates"
PUBLISHED = "gtn_published"  # In the user data, as text, which a DocBin can hold.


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
    """With no day of publication, an event keeps any date that it has."""
    published = _day_of(doc)
    for key in event_keys(doc):
        events = events_on_tokens(doc, key)
        if any(plain_role(a.label) == "time" for event in events for a in event.arguments or ()):
            text = text_of(doc)
            dated = (
                event if event.date and not published else _dated(event, text, published)
                for event in events
            )
            set_details(doc, dated, key)
    return doc


def _day_of(doc: Doc) -> date | None:
    """A program may have its own extension of this name, with values that we never checked."""
    value = _get_published(doc) or (Doc.has_extension("published") and doc._.published) or None
    with suppress(BadRecord):
        if len(days := {*read_day(value)} - {None}) == 1:
            return days.pop()
    return None


def _dated(event: EventMention, text: str, published: date | None) -> EventMention:
    """It gets the most exact date that its times give, unless they disagree."""
    sentence = event.sentence and text[slice(*event.sentence)]
    times = (text[a.start : a.end] for a in event.arguments or () if plain_role(a.label) == "time")
    found = (event_date(time, published, event.status, sentence) for time in times)
    dates = sorted(filter(None, found), key=len)
    agree = dates and all(map(dates[-1].startswith, dates))
    return replace(event, date=dates[-1] if agree else None)
