"""Gold triggers: finding them, and placing them on the tokens that the detector sees."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy
from spacy.tokens import Doc, Span
from spacy.training import Example

from .._errors import InputError
from .._events import Events, Range, get_events
from .._layers.detector import MAX_TRIGGER_LENGTH
from .._layers.features import sentence_lengths
from .lattice import Trigger

BY_SCORE = "learn_by_score"  # In a span group's attrs: its events are a teacher's, with doubts.

_LIKELY = 0.3


def gold_spans(reference: Doc, spans_key: str, labels: Collection[str]) -> list[Span]:
    """A Doc without the key has no events, unless another key holds spans of these types."""
    if spans_key in reference.spans:
        return list(reference.spans[spans_key])
    for key, group in reference.spans.items():
        if any(span.label_ in labels for span in group):
            raise InputError(
                f'The gold triggers are in doc.spans["{key}"], but the detector reads '
                f'doc.spans["{spans_key}"]. Set spans_key = "{key}", or move the triggers.'
            )
    return []


def gold_triggers(
    examples: list[Example], key: str, labels: list[str], max_length: int
) -> dict[Trigger, float]:
    """Those that can be learned, with weights. They count the tokens of all the predicted Docs."""
    types, gold, offset = {label: i for i, label in enumerate(labels)}, {}, 0
    for example in examples:
        spans = aligned_spans(example, gold_spans(example.reference, key, types))
        taught = aligned_events(example, key) if _is_a_teachers(example, key) else []
        scores = {(event.start, event.end): event.score for event in taught}
        for span in sort_out(example.predicted, spans, max_length)[0]:
            if span.label_ not in types:
                raise InputError(
                    f"The detector was not initialized with the type {span.label_!r}. Give "
                    "`initialize` examples of every type, or list the types as its `labels`."
                )
            trigger = Trigger(offset + span.start, offset + span.end, types[span.label_])
            gold[trigger] = scores.get((span.start, span.end)) or 1.0
        offset += len(example.predicted)
    return gold


def gold_events(examples: list[Example], key: str) -> Events:
    """Those whose arguments are learned, in the same tokens. Only a teacher's have a score."""
    gold: Events = []
    offset = 0
    for example in examples:
        events = aligned_events(example, key, offset)
        if _is_a_teachers(example, key):
            gold += (event for event in events if (event.score or 1) >= _LIKELY)
        else:
            gold += (replace(event, score=None) for event in events)
        offset += len(example.predicted)
    return gold


def _is_a_teachers(example: Example, key: str) -> bool:
    return key in example.reference.spans and BY_SCORE in example.reference.spans[key].attrs


def solid_offsets(doc: Doc) -> numpy.ndarray:
    """Each token's start, and the Doc's end, counting only characters that are not whitespace.

    Two tokenizations of a text agree on these, even where one has lost the spacing.
    """
    length, is_space = doc.to_array(["LENGTH", "IS_SPACE"]).astype("int64").T
    return numpy.concatenate([[0], (length * (1 - is_space)).cumsum()])


def on_tokens(doc: Doc, events: Events, offsets: Any = None) -> Events:
    """Widen events to whole tokens, and count in those, or in `offsets` of the token edges."""
    starts = doc.to_array("IDX").astype("int64").tolist() if events else []
    edges = range(len(doc) + 1) if offsets is None else offsets.tolist()
    return _widened(events, starts, edges)


def solid_events(doc: Doc, key: str) -> Events:
    """The Doc's events, with offsets that count only the characters of solid tokens."""
    events = get_events(doc, key)
    return events and on_tokens(doc, events, solid_offsets(doc))


def aligned_events(example: Example, key: str, offset: int = 0) -> Events:
    """The gold events on the predicted Doc's tokens, which are counted from `offset`."""
    if not (events := solid_events(example.reference, key)):
        return []
    seen = _seen_offsets(example).tolist()
    events = _widened(events, seen, range(offset, offset + len(seen)))
    return [event for event in events if event.start < event.end]


def _widened(events: Events, starts: list[int], edges: Sequence[int]) -> Events:
    """Widen events to the tokens that begin at `starts`, and count in those tokens' `edges`."""

    def move(start: int, end: int) -> Range:
        after = bisect_left(starts, end)
        first = bisect_right(starts, start) - 1 if start < end else after
        return edges[first], edges[after]

    return [event.moved(move) for event in events]


def _seen_offsets(example: Example) -> numpy.ndarray:
    if solid_offsets(example.reference)[-1] != (seen := solid_offsets(example.predicted))[-1]:
        raise InputError(
            "An example's predicted and reference Docs hold different texts: "
            f"{example.predicted.text[:60]!r} and {example.reference.text[:60]!r}."
        )
    return seen


def aligned_spans(example: Example, spans: list[Span]) -> list[Span]:
    """Move gold spans to the predicted Doc, widening those that end inside one of its tokens."""
    if not spans:
        return []
    gold, seen = solid_offsets(example.reference), _seen_offsets(example)
    starts = seen.searchsorted(gold[[span.start for span in spans]], side="right") - 1
    ends = seen.searchsorted(gold[[span.end for span in spans]], side="left")
    return [
        Span(example.predicted, a, b, label=span.label_)
        for a, b, span in zip(starts.tolist(), ends.tolist(), spans, strict=True)
        if a < b
    ]


def sort_out(
    doc: Doc, spans: Iterable[Span], max_length: int = MAX_TRIGGER_LENGTH
) -> tuple[list[Span], list[tuple[Span, str]]]:
    """Return the spans that the detector can predict together, and the rest with a reason.

    Of spans that overlap, the longest stays, and then the first.
    """
    distinct = {(span.start, span.end, span.label): span for span in spans}
    if not distinct:
        return [], []
    sentence_ends = sentence_lengths([doc]).cumsum()
    kept, lost = [], []
    owner: dict[int, Span] = {}
    for span in sorted(distinct.values(), key=lambda span: (-len(span), span.start)):
        tokens = range(span.start, span.end)
        rival = next((owner[i] for i in tokens if i in owner), None)
        if not tokens:
            lost.append((span, "empty"))
        elif len(span) > max_length:
            lost.append((span, f"longer than {max_length} tokens"))
        elif span.end > sentence_ends[sentence_ends.searchsorted(span.start, side="right")]:
            lost.append((span, "crosses a sentence break"))
        elif rival is not None:
            same = (rival.start, rival.end) == (span.start, span.end)
            lost.append((span, "second type on one span" if same else "overlaps another trigger"))
        else:
            kept.append(span)
            owner |= dict.fromkeys(tokens, span)
    return kept, lost
