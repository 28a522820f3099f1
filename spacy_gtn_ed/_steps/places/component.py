"""`gtn_places`: write `doc.spans["places"]`, and give each event the location of its place."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..._errors import InputError
from ..._events import EventMention, Mention, set_details, span_of
from ..._pipe.group import TriggerGroup, kept_alive
from ..._pipe.view import event_keys, events_on_tokens
from ..._place import Place
from ..phrases import plain_role
from .choosing import choose
from .finding import Finder
from .gazetteer import load_gazetteer, shipped

PLACES = "gtn_places"
KEY = "places"  # Of the span group. Its attrs hold each place under its spans' `kb_id_`.
NEAR = "gtn_near"  # In the user data.

_SETTING = "setting"  # In the group's attrs.
_PRECISIONS = ("town", "region", "country")
_SAME_TOWN, _SAME_REGION = 20, 80  # How many miles or kilometres from a town keep its precision.
_DISTANCE = re.compile(
    r"(\d[\d,]*(?:\.\d+)?) ?(?:km|kilomet\w+|miles)(?: \([^()]*\))?(?: [a-z-]+){0,3}"
    r" (?:of|from|off|outside)(?: the(?: [\w']+){1,3},?)?$"
)


@Language.factory(
    PLACES,
    default_config={"near": None, "gazetteer": None},
    requires=["doc.ents", "token.dep"],
    assigns=["doc.spans", "span._.place"],
)
def make_placer(nlp: Language, name: str, near: str | None, gazetteer: str | None) -> "Placer":
    if not Span.has_extension("place"):
        Span.set_extension("place", getter=place_of)
    if not Doc.has_extension("near"):
        Doc.set_extension("near", getter=lambda doc: doc.user_data.get(NEAR), setter=set_near)
    return Placer(near, gazetteer)


def set_near(doc: Doc, value: object) -> None:
    doc.user_data[NEAR] = value if isinstance(value, str) else None


@dataclass(frozen=True)
class Placer:
    near: str | None = None
    gazetteer: str | None = None
    only_for_events: bool = False  # Pass over a Doc in which no event has a place.

    def __post_init__(self) -> None:
        if self.gazetteer:
            load_gazetteer(self.gazetteer)
        if self.near and not shipped().areas(self.near):
            raise InputError(f"near is {self.near!r}, which is no country or region that we know.")

    def __call__(self, doc: Doc) -> Doc:
        return kept_alive(self._annotate(doc))

    def pipe(self, docs: Iterable[Doc], **_: object) -> Iterator[Doc]:
        return map(self._annotate, docs)

    def _annotate(self, doc: Doc) -> Doc:
        events = {key: events_on_tokens(doc, key) for key in event_keys(doc)}
        if self.only_for_events and not any(_places(e) for v in events.values() for e in v):
            return doc
        near = doc.user_data.get(NEAR) or self.near
        is_done = KEY in doc.spans and _SETTING in doc.spans[KEY].attrs
        if near or self.gazetteer or not is_done:
            self._find(doc, near or "")
        for key, own in events.items():
            set_details(doc, (replace(e, location=_location(doc, e)) for e in own), key)
        return doc

    def _find(self, doc: Doc, near: str) -> None:
        gazetteer = load_gazetteer(self.gazetteer)
        chosen, setting = choose(Finder(doc, gazetteer).names(), gazetteer.areas(near), gazetteer)
        spans, attrs = [], {_SETTING: setting and gazetteer.place(setting)}
        for name, entry in chosen:
            spans.append(span := Span(doc, name.start, name.end, "PLACE"))
            if entry:
                span.kb_id_, attrs[str(entry.id)] = str(entry.id), gazetteer.place(entry)
        doc.spans[KEY] = TriggerGroup(doc, name=KEY, attrs=attrs, spans=spans)


def setting_of(doc: Doc) -> Place | None:
    """The region that most of an article's places are in, or else the country."""
    found = KEY in doc.spans and doc.spans[KEY].attrs.get(_SETTING)
    return Place(*found) if found else None


def place_of(span: Span) -> Place | None:
    """The most exact place that any span names, and the first of those that are as exact."""
    return _most_exact(place for _, place in _named_in(span))


def _named_in(span: Span) -> Iterator[tuple[Span, Place]]:
    group: Any = span.doc.spans.get(KEY, ())
    for i in range(bisect_right(group, span.start, key=lambda own: own.end), len(group)):
        if (own := group[i]).start >= span.end:
            break
        if own.kb_id_ in group.attrs:
            yield own, Place(*group.attrs[own.kb_id_])


def _most_exact(places: Iterable[Place | None]) -> Place | None:
    return min(filter(None, places), key=lambda p: _PRECISIONS.index(p.precision), default=None)


def _places(event: EventMention) -> list[Mention]:
    return [argument for argument in event.arguments or () if plain_role(argument.label) == "place"]


def _location(doc: Doc, event: EventMention) -> Place | None:
    found = []
    for words in (span_of(doc, argument) for argument in _places(event)):
        found += [_widened(span, place) for span, place in _named_in(words)]
        after = doc[words.end : words.end + 2]
        if words[-1].is_title and after.text.startswith(","):  # The "Ohio" of "Elm Park, Ohio".
            found.append(place_of(after))
    return _most_exact(found)


def _widened(span: Span, place: Place) -> Place | None:
    """What happens "200 km north of Kabul" is only known to be in Afghanistan."""
    found = _DISTANCE.search(span.doc[max(span.start - 14, 0) : span.start].text)
    distance = float(found[1].replace(",", "")) if found else 0
    if distance <= _SAME_TOWN or place.precision == "country":
        return place
    name = f"{place.region}, {place.country}" if distance <= _SAME_REGION else str(place.country)
    areas = [area for area in shipped().areas(name) if area.country == place.country]
    return shipped().place(areas[0]) if areas else None
