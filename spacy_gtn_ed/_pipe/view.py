"""`doc._.events`: whole events, written to span groups, and made from them at each reading."""

from dataclasses import dataclass

from spacy.tokens import Doc, Span

from .._events import DETAILS, EVENTS, Events, get_events, set_details, set_events, span_of
from .group import TriggerGroup, follow_tokens

_MARK = "holds_events"  # In the attrs of a group under another key than "events".
_SOURCE = "triggers_key"  # In those of a group that repeats another's triggers.


@dataclass(frozen=True)
class ArgumentView:
    role: str
    span: Span
    score: float | None


@dataclass(frozen=True)
class EventView:
    trigger: Span
    type: str
    score: float | None
    status: str | None
    arguments: list[ArgumentView]


def write_events(doc: Doc, events: Events, key: str, triggers_key: str | None = None) -> None:
    if key == triggers_key:  # The spans are another component's, with its ids and attrs.
        set_details(doc, events, key)
        return
    set_events(doc, events, key, group=TriggerGroup)
    group = doc.spans[key]
    if key != EVENTS:
        group.attrs[_MARK] = True
    if triggers_key is not None:
        group.attrs[_SOURCE] = triggers_key


def view_events(doc: Doc) -> list[EventView]:
    """The events of every detector, in the order of the text."""
    groups, events = doc.spans, []
    repeated = {group.attrs.get(_SOURCE) for group in groups.values()}
    for key, group in groups.items():
        ours = key == EVENTS or group.attrs.get(_MARK) or key + DETAILS in groups
        if ours and key not in repeated:
            follow_tokens(group)
            events += get_events(doc, key)
    return [
        EventView(
            span_of(doc, event),
            event.label,
            event.score,
            event.status,
            [ArgumentView(a.label, span_of(doc, a), a.score) for a in event.arguments or ()],
        )
        for event in sorted(events)
    ]
