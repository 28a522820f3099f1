"""A corpus reader for `spacy train` that keeps the saved parse, so that no epoch parses again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from .._errors import InputError
from .._events import DETAILS, EventMention, Events, get_events, set_events
from .store import read_docs, without_answers

_ATTRS: list[Any] = ["HEAD", "DEP", "TAG", "POS", "LEMMA", "NORM", "ENT_IOB", "ENT_TYPE"]


@registry.readers("spacy-gtn-ed.Corpus.v1")
def create_reader(
    path: str | Path | None,
    gold_entities: bool = False,
    passage_length: int = 0,
    truncate: int = 0,
) -> Callable[[Language], list[Example]]:
    """docs/training.md describes the settings."""
    if path is None:
        raise InputError("The corpus has no path. Give --paths.train and --paths.dev.")
    if passage_length < 0 or truncate < 0:
        raise InputError("passage_length and truncate must be 0 or more.")

    @cache  # spaCy asks for the dev corpus at every evaluation, and works on copies.
    def read(nlp: Language) -> list[Example]:
        examples: list[Example] = []
        for doc in read_docs(Path(path), nlp.vocab):
            doc.user_data.clear()  # spaCy would copy it at every update.
            example = Example(without_answers(doc, gold_entities=gold_entities), doc)
            cut = (passage_length or truncate) and doc.has_annotation("DEP")
            examples += _passages(example, passage_length, truncate) if cut else [example]
        return examples

    return read


def _passages(example: Example, length: int, truncate: int) -> Iterator[Example]:
    """Cut a document between sentences. spaCy's own cutting loses `doc.spans`."""
    doc = example.predicted
    bounds = list(_bounds(doc, 1 if truncate else length, truncate))
    if bounds == [(0, len(doc))]:
        yield example
        return
    table, words = doc.to_array(_ATTRS), [token.text for token in doc]
    spaces = doc.to_array("SPACY").astype(bool).tolist()
    starts = numpy.array([doc[start].idx for start, _ in bounds])
    keys = [key for key in example.reference.spans if not key.endswith(DETAILS)]
    inside: list[dict[str, Events]] = [{key: [] for key in keys} for _ in bounds]
    for key in keys:
        for event in get_events(example.reference, key):
            inside[starts.searchsorted(event.start, side="right") - 1][key].append(event)
    for (start, end), groups in zip(bounds, inside, strict=True):
        rows: Any = table[start:end].copy()
        head = rows[:, 0].view("int64") + numpy.arange(end - start)
        rows[(head < 0) | (head >= end - start), 0] = 0
        passage = Doc(doc.vocab, words[start:end], spaces[start:end]).from_array(_ATTRS, rows)
        if truncate:  # spaCy starts a sentence at each token whose head was cut off.
            only_first: Any = numpy.array([1] + [-1] * (len(passage) - 1))
            passage.from_array(["SENT_START"], only_first.astype("uint64"))
        reference = passage.copy()
        for key, events in groups.items():
            kept = _within(events, doc[start].idx, doc[start:end].end_char)
            set_events(reference, kept, key, scored=False)
        yield Example(passage, reference)


def _within(events: Events, low: int, high: int) -> Iterator[EventMention]:
    for event in events:
        if event.start < event.end <= high:
            kept = event.arguments and tuple(
                a for a in event.arguments if low <= a.start < a.end <= high
            )
            yield replace(event, arguments=kept).moved(lambda a, b: (a - low, b - low))


def _bounds(doc: Doc, length: int, truncate: int) -> Iterator[tuple[int, int]]:
    start = end = 0
    for sentence in doc.sents:
        if end > start and sentence.end - start > length:
            yield start, min(end, start + truncate) if truncate else end
            start = end
        end = sentence.end
    yield start, min(end, start + truncate) if truncate else end
