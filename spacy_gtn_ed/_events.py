"""The one form of an event outside a network: character offsets, which outlast any tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

from ._place import Place

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, SpanGroup

EVENTS = "events"
PARTS = "parts"  # The span group of an article's headline, subheadings, datelines and bylines.
# After a key, it names a group with no spans, whose attrs hold details and arguments. Unlike user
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
    name: str | None = field(default=None, compare=False, kw_only=True)  # An argument's fullest.
    # What an annotation file adds, until the offsets have been checked against it.
    quoted: str | None = field(default=None, compare=False)
    where: str = field(default="", compare=False)  # The file and line, if not the record's.
    parts: tuple[Range, ...] = field(default=(), compare=False)  # If it has several.

    @property
    def pieces(self) -> tuple[Range, ...]:
        return self.parts or ((self.start, self.end),)


@dataclass(frozen=True, kw_only=True)
class Details:
    """Facts about an event. A field added here is saved with the Doc, and in `doc._.events`."""

    status: str | None = field(default=None, compare=False)  # None if not labelled or predicted.
    date: str | None = field(default=None, compare=False)  # An ISO day, month or year.
    location: Place | None = field(default=None, compare=False)  # That of its `place` argument.
    group: int | None = field(default=None, compare=False)  # Shared by one event's mentions.
    incident: int | None = field(default=None, compare=False)  # And by one incident's.

    def details(self) -> dict[str, Any]:
        """Those that are known, by name."""
        return {name: value for name in _DETAILS if (value := getattr(self, name)) is not None}


_DETAILS = [detail.name for detail in fields(Details)]


@dataclass(frozen=True, order=True, slots=True)
class EventMention(Mention, Details):
    """An event: the offsets are its trigger's, and the label is its type."""

    sentence: Range | None = field(default=None, compare=False)
    # None means never labelled, or not predicted. An argument's label is its role.
    arguments: tuple[Mention, ...] | None = field(default=None, compare=False)

    def moved(self, move: Callable[[int, int], Range]) -> "EventMention":
        """The same event, with its trigger and arguments at other offsets, and no sentence."""
        arguments = self.arguments and tuple(
            Mention(*move(a.start, a.end), a.label, a.score, name=a.name) for a in self.arguments
        )
        start, end = move(self.start, self.end)
        return replace(self, start=start, end=end, arguments=arguments, sentence=None, parts=())


Events = list[EventMention]  # Those of one document.
M = TypeVar("M", bound=Mention)


def get_events(doc: "Doc", key: str = EVENTS) -> Events:
    """Read a span group, in its own order."""
    if not (group := doc.spans.get(key)):
        return []
    scores = [float(score) for score in group.attrs.get("scores", ())]
    rows = stored_rows(doc, key)
    # A predicted row holds its score, which then follows its span through a user's edits.
    predicted = {(row["start"], row["end"]): row for row in rows if "score" in row}
    labelled = {(row["start"], row["end"], row["label"]): row for row in rows}
    breaks = _sentence_breaks(doc)
    events = []
    for i, span in enumerate(group):
        start, end, label, sentence = span.start_char, span.end_char, span.label_, None
        if breaks and len(span):
            first, after = bisect_right(breaks, span.start) - 1, bisect_left(breaks, span.end)
            whole = doc[breaks[first] : breaks[after]]
            sentence = whole.start_char, whole.end_char
        # A later component, such as a span ruler, may have added spans and no scores.
        score = scores[i] if len(scores) == len(group) and not predicted else None
        row = labelled.get((start, end, label)) or predicted.get((start, end), {})
        known = {name: row[name] for name in _DETAILS if name in row}
        if "location" in known:  # A saved Doc holds a plain tuple.
            known["location"] = Place(*known["location"])
        if row.get("arguments") is not None:
            known["arguments"] = tuple(Mention(**argument) for argument in row["arguments"])
        score = row.get("score", score)
        events.append(EventMention(start, end, label, score, sentence=sentence, **known))
    return events


def stored_rows(doc: "Doc", key: str) -> list[dict[str, Any]]:
    rows = doc.spans[key + DETAILS].attrs.get("events", ()) if key + DETAILS in doc.spans else ()
    return [row if isinstance(row, dict) else _named(row) for row in rows]


def _named(row: Any) -> dict[str, Any]:
    """Docs from before corpus format 3 hold a tuple for each event, and for each argument."""
    named = dict(zip(("start", "end", "label", "status", "arguments", "score"), row, strict=False))
    return named | {"arguments": row[4] and [_as_row(Mention(*argument)) for argument in row[4]]}


def _as_row(mention: Mention) -> dict[str, Any]:
    row = {"start": mention.start, "end": mention.end, "label": mention.label}
    known = {"score": mention.score, "name": mention.name}
    return row | {key: value for key, value in known.items() if value is not None}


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
        scores = stored.tolist()
    else:
        scores = [None] * len(events)
    placed = (
        replace(event, start=span.start_char, end=span.end_char, score=score)
        for event, span, score in zip(events, spans, scores, strict=True)
    )
    set_details(doc, placed, key)


def set_details(doc: "Doc", events: Iterable[EventMention], key: str) -> None:
    """Replace the details and arguments of a span group. Each event lies on one of its spans."""
    rows = []
    for event in events:
        known = event.details()
        if event.arguments is not None:
            known["arguments"] = [_as_row(argument) for argument in event.arguments]
        if known:
            rows.append(_as_row(event) | known)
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
