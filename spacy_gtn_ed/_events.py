"""The one form of an event outside a network: character offsets, which outlast any tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, SpanGroup

EVENTS = "events"
# After a key, it names a group with no spans, whose attrs hold statuses and arguments. Unlike user
# data, those survive any DocBin, and they outlast a user's filtering of the triggers.
DETAILS = ":details"

Range = tuple[int, int]  # Start and exclusive end.


@dataclass(frozen=True, order=True, slots=True)
class Mention:
    """A labelled stretch of text. Its offsets and label alone decide equality and order."""

    start: int
    end: int
    label: str
    score: float | None = field(default=None, compare=False)  # Gold and rules have none.
    # What an annotation file adds, until the offsets have been checked against it.
    quoted: str | None = field(default=None, compare=False)
    where: str = field(default="", compare=False)  # The file and line, if not the record's.
    parts: tuple[Range, ...] = field(default=(), compare=False)  # If it has several.

    @property
    def pieces(self) -> tuple[Range, ...]:
        return self.parts or ((self.start, self.end),)


@dataclass(frozen=True, order=True, slots=True)
class EventMention(Mention):
    """An event: the offsets are its trigger's, and the label is its type."""

    sentence: Range | None = field(default=None, compare=False)
    # None means never labelled, or not predicted. An argument's label is its role.
    status: str | None = field(default=None, compare=False)
    arguments: tuple[Mention, ...] | None = field(default=None, compare=False)

    def moved(self, move: Callable[[int, int], Range]) -> "EventMention":
        """The same event, with its trigger and arguments at other offsets."""
        arguments = self.arguments and tuple(
            Mention(*move(a.start, a.end), a.label, a.score) for a in self.arguments
        )
        start, end = move(self.start, self.end)
        return replace(self, start=start, end=end, arguments=arguments, sentence=None, parts=())


Events = list[EventMention]  # Those of one document.
M = TypeVar("M", bound=Mention)


def get_events(doc: "Doc", key: str = EVENTS, *, offset: int = 0) -> Events:
    """Read a span group, in its own order. `offset` is where the Doc starts in a longer text."""
    if not (group := doc.spans.get(key)):
        return []
    scores = [float(score) for score in group.attrs.get("scores", ())]
    rows = doc.spans[key + DETAILS].attrs.get("events", ()) if key + DETAILS in doc.spans else ()
    # A predicted row ends with its score, which then follows its span through a user's edits.
    predicted = {tuple(row[:2]): row[3:] for row in rows if row[5:]}
    details = {tuple(row[:3]): row[3:] for row in rows}
    breaks = _sentence_breaks(doc)
    events = []
    for i, span in enumerate(group):
        start, end, label, sentence = span.start_char, span.end_char, span.label_, None
        if breaks and len(span):
            first, after = bisect_right(breaks, span.start) - 1, bisect_left(breaks, span.end)
            whole = doc[breaks[first] : breaks[after]]
            sentence = offset + whole.start_char, offset + whole.end_char
        # A later component, such as a span ruler, may have added spans and no scores.
        score = scores[i] if len(scores) == len(group) and not predicted else None
        row = details.get((start, end, label)) or predicted.get((start, end), (None, None))
        status, found, score = row[0], row[1], row[2] if row[2:] else score
        if found is not None:
            found = tuple(Mention(offset + a, offset + b, role, p) for a, b, role, p in found)
        place = offset + start, offset + end
        events.append(
            EventMention(*place, label, score, sentence=sentence, status=status, arguments=found)
        )
    return events


def _sentence_breaks(doc: "Doc") -> list[int]:
    """`Span.sent` walks the sentence for each span, which is quadratic in a very long one."""
    if not doc.has_annotation("SENT_START"):
        return []
    return [0, *(doc.to_array("SENT_START") == 1).nonzero()[0].tolist(), len(doc)]


def set_events(
    doc: "Doc",
    events: Iterable[EventMention],
    key: str = EVENTS,
    *,
    scored: bool = True,
    group: Callable[..., "SpanGroup"] | None = None,
) -> None:
    """Replace a span group, with one that `group` makes. With `scored`, it gets any scores."""
    import numpy

    spans = _spans_of(doc, events := list(events))
    doc.spans[key] = group(doc, name=key, spans=spans) if group else spans
    scores = [event.score for event in events]
    if scored and None not in scores:
        doc.spans[key].attrs["scores"] = stored = numpy.array(scores, dtype="float32")
        _store_details(doc, key, zip(events, spans, stored.tolist(), strict=True))
    else:
        _store_details(doc, key, zip(events, spans, repeat(None)))


def set_details(doc: "Doc", events: Events, key: str) -> None:
    """Replace the statuses and arguments that go with a span group."""
    scores = [event.score for event in events]
    _store_details(doc, key, zip(events, _spans_of(doc, events), scores, strict=True))


def _store_details(
    doc: "Doc", key: str, events: Iterable[tuple[EventMention, "Span", float | None]]
) -> None:
    rows = []
    for event, span, score in events:
        if event.status is None and event.arguments is None:
            continue
        found = event.arguments and [(a.start, a.end, a.label, a.score) for a in event.arguments]
        row = span.start_char, span.end_char, event.label, event.status, found
        rows.append(row if score is None else (*row, score))
    doc.spans.pop(key + DETAILS, None)
    if rows:
        doc.spans[key + DETAILS] = []
        doc.spans[key + DETAILS].attrs["events"] = rows


def _spans_of(doc: "Doc", events: Events) -> list["Span"]:
    """`Doc.char_span` is slow, and only an event that splits a token needs it."""
    from spacy.tokens import Span

    if not events:
        return []
    index, length = doc.to_array(["IDX", "LENGTH"]).T  # type: ignore[list-item]
    starts, ends, spans = index.tolist(), (index + length).tolist(), []
    for event in events:
        a, b = bisect_left(starts, event.start), bisect_right(ends, event.end)
        is_whole = a < b and (starts[a], ends[b - 1]) == (event.start, event.end)
        spans.append(Span(doc, a, b, event.label) if is_whole else span_of(doc, event))
    return spans


def span_of(doc: "Doc", mention: Mention) -> "Span":
    span = doc.char_span(mention.start, mention.end, mention.label, alignment_mode="expand")
    assert span is not None, "checked offsets start and end on a token's characters"
    return span


def distinct(events: Iterable[M]) -> set[M]:
    """A span that is listed twice with the same type counts once, with its higher score."""
    return set(sorted(events, key=lambda event: -(event.score or 0)))


def overlapping(events: Iterable[M]) -> list[list[M]]:
    """Group events whose triggers overlap, directly or through others, in the order of the text."""
    groups: list[list[M]] = []
    end = 0
    for event in sorted(events):
        if event.start >= end:
            groups.append([])
        groups[-1].append(event)
        end = max(end, event.end)
    return groups
