"""Turn checked records into parsed Docs. The parse never depends on the triggers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training.batchers import minibatch_by_words

from .._events import EventMention, Mention, set_events, span_of
from .._io.tokenizing import make_doc
from .record import ParsedToken, Record
from .report import Report
from .store import GOLD_ENTITIES

_BATCH_TOKENS = 5_000  # The parser's memory follows the tokens in a batch, not the documents.


def parse(records: Iterable[Record], nlp: Language, *, keep_parse: bool = False) -> Iterator[Doc]:
    docs = ((_tokenize(record, nlp), record.parse) for record in records)
    for batch in minibatch_by_words(docs, _BATCH_TOKENS, get_length=lambda pair: len(pair[0])):
        parsed = nlp.pipe([doc for doc, _ in batch], batch_size=len(batch))
        for doc, (_, arcs) in zip(parsed, batch, strict=True):
            doc.user_data.clear()
            doc.spans.clear()
            yield _with_parse(doc, arcs) if keep_parse and arcs else doc


def _tokenize(record: Record, nlp: Language) -> Doc:
    doc = make_doc(nlp, record.text) if record.tokens is None else _given_tokens(record, nlp)
    if record.segments:
        pending = record.segments[::-1]
        one_sentence = False
        starts: Any = numpy.zeros(len(doc), dtype="int64")  # 1 yes, -1 no, 0 up to the parser.
        for token in doc:
            starts[token.i] = -1 if one_sentence else 0
            while pending and pending[-1].start <= token.idx:
                starts[token.i], one_sentence = 1, pending.pop().one_sentence
        # Setting `token.is_sent_start` would scan the whole Doc for each token.
        doc.from_array([SENT_START], starts.astype("uint64"))
    return doc


def _given_tokens(record: Record, nlp: Language) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    position = 0
    for start, end in (*(record.tokens or ()), (len(record.text), len(record.text))):
        gap = record.text[position:start]
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        for word in filter(None, (gap, record.text[start:end])):
            words.append(word)
            spaces.append(False)
        position = end
    return Doc(nlp.vocab, words=words, spaces=spaces)


def _with_parse(parsed: Doc, arcs: list[ParsedToken]) -> Doc:
    """Combine the file's parse with whatever only the parser supplies."""
    pairs = list(zip(parsed, arcs, strict=True))
    doc = Doc(
        parsed.vocab,
        words=[token.text for token in parsed],
        spaces=[bool(token.whitespace_) for token in parsed],
        heads=[token.i + arc.head for token, arc in pairs],
        deps=[arc.dep for arc in arcs],
        tags=[arc.tag or token.tag_ for token, arc in pairs],
        lemmas=[arc.lemma or token.lemma_ for token, arc in pairs],
        pos=[arc.pos or token.pos_ for token, arc in pairs],
    )
    doc.set_ents([Span(doc, ent.start, ent.end, ent.label) for ent in parsed.ents])
    return doc


def add_gold(doc: Doc, record: Record, report: Report) -> None:
    """Put the record's mentions on whole tokens of its Doc."""
    spans: dict[tuple[int, int, str], EventMention] = {}
    for trigger in record.triggers:
        span = span_of(doc, trigger)
        if (key := (span.start, span.end, trigger.label)) in spans:
            report.left_out["the same tokens and type as another trigger"] += 1
            spans[key] = _merged(spans[key], trigger, report)
            continue
        spans[key] = trigger
        if (span.start_char, span.end_char) != trigger.pieces[0]:
            report.repaired["widened to whole tokens"] += 1
        if any(token.is_sent_start for token in span[1:]):
            report.repaired["across a sentence break: kept whole"] += 1
    types = Counter(key[:2] for key in spans)
    report.repaired["a further type on the same tokens: all kept"] += len(spans) - len(types)
    sentences = (doc.to_array(SENT_START) == 1).cumsum()
    events = [_with_arguments(doc, spans[key], sentences, report) for key in sorted(spans)]
    set_events(doc, events, scored=False)
    report.statuses.update(event.status for event in events if event.status is not None)
    if record.entities is not None:
        entities = _without_overlaps([span_of(doc, entity) for entity in record.entities])
        doc.spans[GOLD_ENTITIES] = entities
        report.entities["kept"] += len(entities)
        report.entities["left out: overlapping another"] += len(record.entities) - len(entities)


def _merged(first: EventMention, second: EventMention, report: Report) -> EventMention:
    """A span holds one event of a type, so it takes the arguments of both."""
    if first.status and second.status and first.status != second.status:
        report.repaired["merged with one of another status: the first is kept"] += 1
    arguments = first.arguments
    if second.arguments is not None:
        arguments = (*(arguments or ()), *second.arguments)
    return replace(first, status=first.status or second.status, arguments=arguments)


def _with_arguments(doc: Doc, event: EventMention, sentences: Any, report: Report) -> EventMention:
    """Keep the arguments in the sentence of the trigger's first token, on whole tokens."""
    if not event.arguments:
        return event
    sentence = sentences[span_of(doc, event).start]
    kept: set[Mention] = set()
    for argument in event.arguments:
        span = span_of(doc, argument)
        whole = Mention(span.start_char, span.end_char, argument.label)
        if not sentences[span.start] <= sentence <= sentences[span.end - 1]:
            outcome = "dropped: in another sentence than its trigger"
        elif sentences[span.start] != sentences[span.end - 1]:
            outcome = "dropped: across a sentence break"
        elif whole in kept:
            outcome = "left out: the same tokens and role as another of its event"
        else:
            exact = whole.pieces == argument.pieces
            outcome = "kept" if exact else "kept, and widened to whole tokens"
            kept.add(whole)
        report.arguments[outcome] += 1
    return replace(event, arguments=tuple(sorted(kept)))


def _without_overlaps(spans: list[Span]) -> list[Span]:
    """The shortest wins, so that a head beats a phrase around it. Then the first in the file."""
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=len):
        if taken.isdisjoint(tokens := range(span.start, span.end)):
            taken.update(tokens)
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)
