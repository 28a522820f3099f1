"""`gtn_merge_events`: give the mentions of one event the same `group` number."""

from dataclasses import replace
from itertools import count

from spacy.language import Language
from spacy.tokens import Doc

from .._events import PARTS, set_details
from .._io.text.cleaning import Cleaned
from .._io.text.parts import HEADLINE
from .._pipe.view import event_keys, events_on_tokens
from .cleaning import text_of
from .cutting import Component
from .grouping import group_mentions
from .phrases import Wording

MERGE = "gtn_merge_events"

_OPENING = 2000  # Characters, in which to look for the headline if no step has marked it.


@Language.factory(MERGE, requires=["doc.spans"], assigns=["doc.spans"])
def make_merger(nlp: Language, name: str) -> Component:
    return merge_events


def merge_events(doc: Doc) -> Doc:
    numbers = count()
    for key in event_keys(doc):
        events = events_on_tokens(doc, key)
        if any(event.arguments is not None for event in events):
            groups = group_mentions(Wording(text_of(doc)), events, _headline_end(doc))
            numbered = zip(groups, numbers, strict=False)
            set_details(doc, (replace(events[i], group=n) for g, n in numbered for i in g), key)
    return doc


def _headline_end(doc: Doc) -> int:
    if PARTS in doc.spans:
        return next((part.end_char for part in doc.spans[PARTS] if part.label_ == HEADLINE), 0)
    cleaned = Cleaned(doc.text[:_OPENING])
    return next((cleaned.place(p.start, p.end)[1] for p in cleaned.parts if p.label == HEADLINE), 0)
