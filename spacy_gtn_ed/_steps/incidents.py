"""`gtn_incidents`: say what an article tells of each of its incidents, in `doc._.incidents`."""

from collections import defaultdict
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from .._events import set_details
from .._incidents import Evidence, Incident, set_incidents
from .._pipe.view import event_keys, events_on_tokens
from .cleaning import text_of
from .cutting import Component

INCIDENTS = "gtn_incidents"


@Language.factory(
    INCIDENTS, requires=["doc.spans", "token.tag", "token.dep"], assigns=["doc.spans"]
)
def make_incidents(nlp: Language, name: str) -> Component:
    return add_incidents


def add_incidents(doc: Doc) -> Doc:
    text = text_of(doc)
    incidents: list[Incident] = []
    for key in event_keys(doc):
        groups, numbered = defaultdict(list), []
        for event in events_on_tokens(doc, key):
            groups[event if event.group is None else event.group].append(event)
        for events in groups.values():
            first = events[0]
            numbered += [replace(event, incident=len(incidents)) for event in events]
            quote = text[slice(*first.sentence or (first.start, first.end))]
            incidents.append(
                Incident(
                    label=first.label,
                    status=first.status,
                    score=first.score or 1.0,
                    quote=quote,
                    date=first.date,
                    is_main=not incidents,
                    evidence={"label": Evidence(text[first.start : first.end], quote)},
                )
            )
        set_details(doc, sorted(numbered), key)
    set_incidents(doc, incidents)
    return doc
