"""The span group that the detector writes, and keeping spans on their words."""

from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

from .._events import DETAILS, stored_rows
from .._internals import packed_spans


class TriggerGroup(SpanGroup):
    """Stays on its words when tokens are merged or split. A plain group keeps token numbers."""

    owner: Doc  # Set to keep the Doc alive, as `nlp(text).spans["events"]` needs.

    def __init__(self, doc: Doc, **settings: Any) -> None:
        super().__init__(doc, **settings)
        self._n_tokens = len(doc)

    def __getitem__(self, i: int) -> Span:
        self.keep_up()
        return super().__getitem__(i)

    def to_bytes(self) -> bytes:
        self.keep_up()
        return super().to_bytes()

    def keep_up(self) -> None:
        if len(self.doc) != self._n_tokens:
            self._n_tokens = len(self.doc)
            follow_tokens(self)


def kept_alive(doc: Doc) -> Doc:
    """Let the groups keep their Doc. Not for `pipe`, where the cycle would delay freeing it."""
    for group in doc.spans.values():
        if isinstance(group, TriggerGroup):
            group.owner = doc
    return doc


def follow_tokens(group: SpanGroup) -> None:
    """Put each span back on its characters, widened to whole tokens, and its details with it."""
    doc, moved = group.doc, {}
    for i, (id_, kb_id, label, first, after, start, end) in enumerate(packed_spans(group)):
        span = doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=id_)
        if span and (span.start, span.end, len(span.text)) != (first, after, end - start):
            group[i] = span  # type: ignore[index]
            moved[start, end] = span.start_char, span.end_char
    if moved and (details := doc.spans.get(group.name + DETAILS)) is not None:
        details.attrs["events"] = rows = stored_rows(doc, group.name)
        for row in rows:
            place = row["start"], row["end"]
            row["start"], row["end"] = moved.get(place, place)
