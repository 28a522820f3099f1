"""`gtn_merge_events`: give the mentions of one event the same `group` number."""

from dataclasses import replace
from itertools import count

from spacy.language import Language
from spacy.tokens import Doc

from .._events import set_details
from .._pipe.view import event_keys, events_on_tokens
from .cleaning import SOURCE, text_of
from .cutting import Component
from .grouping import HEADLINE, group_mentions
from .phrases import Wording

MERGE = "gtn_merge_events"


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
    source = doc.user_data.get(SOURCE)
    found = HEADLINE.match(source.cleaned.given if source else doc.text)
    end = found.end() if found else 0
    return source.cleaned.find(0, end)[1] if source else end
