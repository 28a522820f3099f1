"""`gtn_restore_text`: put a stand-in's annotations on the text as it was given."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span

from .._events import Events, get_events, set_details
from .._internals import carry_over, retokenize
from .._io.text.cleaning import Cleaned
from .._io.tokenizing import storable
from .._pipe.group import kept_alive
from .._pipe.view import event_keys
from .cleaning import RESTORED, SOURCE, TOKEN_ATTRS

RESTORE = "gtn_restore_text"

# Of what lies between two words, this belongs with the first. Opening tags go with the second.
_TRAILING = re.compile(r"(?:(?s:.*)(?:\n|</\w+>))?\s*")
# As spaCy annotates whitespace. Its norm and lemma are its own text.
_BETWEEN_WORDS = {"MORPH": "_", "TAG": "_SP", "POS": "SPACE", "DEP": "dep"}


@Language.factory(RESTORE, retokenizes=True)
def make_restorer(nlp: Language, name: str) -> "Rebuilder":
    return Rebuilder(restore)


class Rebuilder:
    """A component that makes a Doc's span groups anew. They keep it alive as the detector's do."""

    def __init__(self, rebuild: Callable[[Doc], Doc]) -> None:
        self._rebuild = rebuild

    def __call__(self, doc: Doc) -> Doc:
        return kept_alive(self._rebuild(doc))

    def pipe(self, docs: Iterable[Doc], **_: object) -> Iterator[Doc]:
        return map(self._rebuild, docs)


def events_as_given(doc: Doc, key: str) -> Events:
    """A Doc's events, with offsets into the text as given, even if the Doc is a stand-in."""
    events, source = get_events(doc, key), doc.user_data.get(SOURCE)
    if source is None or not source.cleaned.is_changed:
        return events
    place = source.cleaned.place
    return [replace(e.moved(place), sentence=e.sentence and place(*e.sentence)) for e in events]


def restore(clean: Doc) -> Doc:
    """Return the caller's Doc, if there was one, with its stand-in's annotations."""
    if SOURCE not in clean.user_data:
        return clean
    cleaned, doc = clean.user_data.pop(SOURCE)
    if not cleaned.is_changed:
        return clean
    words, spaces, rows, owners = _tokens(clean, cleaned)
    if doc is None:
        doc = Doc(clean.vocab, words, spaces)
    elif RESTORED not in doc.user_data or len(doc) != len(words):  # Or it keeps its own spans.
        retokenize(doc, words, spaces)
    carry_over(clean, doc, cleaned.place)
    doc.user_data[RESTORED] = True

    def moved(span: Span) -> Span:
        start, end = (rows[span.start], rows[span.end - 1] + 1) if len(span) else (0, 0)
        return Span(doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)

    if len(clean):
        _copy_attributes(clean, doc, numpy.array(rows), numpy.array(owners))
        if clean.has_annotation("ENT_IOB"):
            doc.set_ents([moved(entity) for entity in clean.ents])
    for key, group in clean.spans.items():
        doc.spans[key] = type(group)(doc, name=key, attrs=group.attrs, spans=[*map(moved, group)])
    for key in event_keys(clean):
        set_details(doc, (event.moved(cleaned.place) for event in get_events(clean, key)), key)
    return doc


def _tokens(clean: Doc, cleaned: Cleaned) -> tuple[list[str], list[bool], list[int], list[int]]:
    """Return the words and spaces, each clean token's new index, and each new token's owner."""
    text, position, rows = storable(cleaned.given), 0, []
    words: list[str] = []
    spaces: list[bool] = []
    owners: list[int] = []

    def add(word: str, owner: int) -> None:
        if word.startswith(" ") and words and not spaces[-1]:
            word, spaces[-1] = word[1:], True
        if word:
            space = word.endswith(" ") and not word.isspace()
            words.append(word[: len(word) - space])
            spaces.append(space)
            owners.append(owner)

    for i, (start, end) in enumerate(cleaned.places(*clean.to_array(["IDX", "LENGTH"]).T)):
        if start < position:  # One character gave several tokens, which share its token.
            rows.append(len(words) - 1)
            continue
        if words and not spaces[-1] and text[position:start] == " ":  # As nearly always.
            spaces[-1] = True
        elif start > position:
            cut = _TRAILING.match(text, position, start).end()  # type: ignore[union-attr]
            add(text[position:cut], max(i - 1, 0))
            add(text[cut:start], i)
        rows.append(len(words))
        add(text[start:end], i)
        position = end
    add(text[position:], len(clean) - 1)
    return words, spaces, rows, owners


def _copy_attributes(clean: Doc, doc: Doc, rows: numpy.ndarray, owners: numpy.ndarray) -> None:
    """A token that lies between words hangs on its owner."""
    is_parsed, index = clean.has_annotation("DEP"), numpy.arange(len(doc))
    attrs: list[int | str] = [*TOKEN_ATTRS, "HEAD" if is_parsed else "SENT_START"]
    values = clean.to_array(attrs)[owners]
    between, own = rows[owners] != index, doc.to_array("ORTH")
    for column, name in zip(values.T, map(_BETWEEN_WORDS.get, TOKEN_ATTRS), strict=False):
        filler = numpy.uint64(doc.vocab.strings.add(name)) if name else own
        column[:] = numpy.where(between & (column != 0), filler, column)
    last = values[:, -1].view("int64")
    if is_parsed:
        last[:] = rows[owners + last * ~between] - index
    else:
        last[1:][owners[1:] == owners[:-1]] = 0
    doc.from_array(attrs, values)
    if len(clean.tensor):
        doc.tensor = clean.tensor[owners]
