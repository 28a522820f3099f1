"""`gtn_event_names`: give each argument the fullest name that its article has for it."""

import json
from dataclasses import replace
from functools import cache
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..._events import EventMention, Events, Range, set_details
from ..._pipe.view import event_keys, events_on_tokens
from ..._shipped.catalogue import NAMING
from ..cutting import Component
from ..phrases import plain_role
from .finding import NamedText
from .ranking import Ranker

NAMES = "gtn_event_names"


@Language.factory(
    NAMES, requires=["doc.spans", "token.tag", "token.dep", "doc.ents"], assigns=["doc.spans"]
)
def make_names(nlp: Language, name: str) -> Component:
    return add_names


def add_names(doc: Doc) -> Doc:
    """A Doc that is not parsed, or not English, keeps any names that it has."""
    for key in event_keys(doc) if doc.lang_ == "en" and doc.has_annotation("DEP") else ():
        if roles := roles_of(events := events_on_tokens(doc, key)):
            names = find_names(doc, roles)
            set_details(doc, (_named(event, names) for event in events), key)
    return doc


def is_party(role: str) -> bool:
    return plain_role(role) not in ("place", "time", "instrument", "amount", "reason")


def roles_of(events: Events) -> dict[Range, set[str]]:
    """The arguments that may be people or groups, with their roles in each family of events."""
    roles: dict[Range, set[str]] = {}
    for event in events:
        family = event.label.partition(":")[0]
        for a in event.arguments or ():
            if is_party(a.label):
                roles.setdefault((a.start, a.end), set()).add(f"{family}:{a.label}")
    return roles


def find_names(doc: Doc, roles: dict[Range, set[str]]) -> dict[Range, str | None]:
    article, model = NamedText(doc, roles), shipped_ranker()
    names = {i: one.name for i, one in article.bearers.items() if one.kind not in ("thing", "")}
    for choice in Ranker(article, model["weights"]).choices():
        if choice.probability >= model["thresholds"][choice.kind]:
            names[choice.token] = choice.bearer.name
    return {place: names.get(head) for place, head in article.head_at.items()}


@cache
def shipped_ranker() -> dict[str, Any]:
    return json.loads((NAMING / "weights.json").read_bytes())


def _named(event: EventMention, names: dict[Range, str | None]) -> EventMention:
    found = (replace(a, name=names.get((a.start, a.end))) for a in event.arguments or ())
    return replace(event, arguments=event.arguments and tuple(found))
