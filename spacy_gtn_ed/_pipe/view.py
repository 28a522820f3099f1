"""`doc._.events`: whole events, written to span groups, and made from them at each reading."""

from dataclasses import dataclass

from spacy.tokens import Doc, Span

from .._events import DETAILS, EVENTS, Details, Events, get_events, set_details, set_events, span_of
from .group import TriggerGroup, follow_tokens

_MARK = "holds_events"  # In the attrs of a group under another key than "events".
_SOURCE = "triggers_key"  # In those of a group that repeats another's triggers.


@dataclass(frozen=True)
class ArgumentView:
    role: str
    span: Span
    score: float | None
    name: str | None = None


@dataclass(frozen=True, eq=False)
class EventView(Details):
    trigger: Span
    type: str
    score: float | None
    arguments: list[ArgumentView]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EventView) and vars(self) == vars(other)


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


def event_keys(doc: Doc) -> list[str]:
    """The span groups that hold events."""
    groups = doc.spans
    return [k for k in groups if k == EVENTS or groups[k].attrs.get(_MARK) or k + DETAILS in groups]


def events_on_tokens(doc: Doc, key: str) -> Events:
    """A group's events in the order of the text, after any merging or splitting of tokens."""
    if isinstance(group := doc.spans[key], TriggerGroup):
        group.keep_up()  # It knows when there is nothing to do.
    else:
        follow_tokens(group)
    return sorted(get_events(doc, key))


def shown_keys(doc: Doc) -> list[str]:
    """The span groups that hold events, less those whose triggers another repeats."""
    repeated = {group.attrs.get(_SOURCE) for group in doc.spans.values()}
    return [key for key in event_keys(doc) if key not in repeated]


def view_events(doc: Doc) -> list[EventView]:
    """The events of every detector, in the order of the text."""
    keys = shown_keys(doc)
    for key in keys:
        follow_tokens(doc.spans[key])
    return [
        EventView(
            span_of(doc, event),
            event.label,
            event.score,
            [
                ArgumentView(a.label, span_of(doc, a), a.score, a.name)
                for a in event.arguments or ()
            ],
            **event.details(),
        )
        for event in sorted(event for key in keys for event in get_events(doc, key))
    ]
