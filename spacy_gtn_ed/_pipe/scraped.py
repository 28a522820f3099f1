"""Two components, between which a pipeline reads scraped text as if it were clean."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span

from .._events import DETAILS, Events, get_events, set_details
from .._internals import carry_over, placed_extensions
from .._io.cleaning import BREAK, Cleaned
from .._io.tokenizing import make_doc
from .group import TriggerGroup

CLEAN, RESTORE = "gtn_clean_text", "gtn_restore_text"

_GIVEN = "gtn_given_text"  # In the user data of a Doc that stands in for another.
# Of what lies between two words, this belongs with the first. Opening tags go with the second.
_TRAILING = re.compile(r"(?:(?s:.*)(?:\n|</\w+>))?\s*")
# As spaCy annotates whitespace. None stands for the token's own text.
_BETWEEN_WORDS = {
    "NORM": None,
    "LEMMA": None,
    "MORPH": "_",
    "TAG": "_SP",
    "POS": "SPACE",
    "DEP": "dep",
}


def read_as_clean(nlp: Language) -> None:
    nlp.add_pipe(CLEAN, first=True)
    nlp.add_pipe(RESTORE)


@Language.factory(CLEAN, retokenizes=True)
def make_cleaner(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return partial(_clean, nlp)


def _clean(nlp: Language, doc: Doc) -> Doc:
    cleaned = Cleaned(doc.text)
    if not cleaned.is_changed or _is_annotated(doc):
        return doc
    clean = clean_doc(nlp, cleaned.text)
    carry_over(doc, clean, cleaned.place)
    clean.user_data[_GIVEN] = cleaned.given
    return clean


def _is_annotated(doc: Doc) -> bool:
    """Whether something would be lost with its tokens."""
    attrs = ["TAG", "POS", "LEMMA", "DEP", "ENT_IOB", *["SENT_START"] * (len(doc) > 1)]
    return bool(doc.spans or placed_extensions(doc)) or any(map(doc.has_annotation, attrs))


@Language.factory(RESTORE, retokenizes=True)
def make_restorer(nlp: Language, name: str) -> "Restorer":
    return Restorer()


class Restorer:
    def __call__(self, doc: Doc) -> Doc:
        doc = self._restored(doc)
        for group in doc.spans.values():
            if isinstance(group, TriggerGroup):
                group.owner = doc  # As the detector does, and not in `pipe`.
        return doc

    def pipe(self, docs: Iterable[Doc], **_: object) -> Iterator[Doc]:
        return map(self._restored, docs)

    def _restored(self, doc: Doc) -> Doc:
        given = doc.user_data.pop(_GIVEN, None)
        return doc if given is None else restore(doc, Cleaned(given))


def clean_doc(nlp: Language, text: str) -> Doc:
    """Tokenize a cleaned text. Each paragraph starts a sentence, and no token is whitespace."""
    paragraphs = text.split(BREAK)
    doc = make_doc(nlp, " ".join(paragraphs))
    starts = list(accumulate(len(paragraph) + 1 for paragraph in paragraphs[:-1]))
    if starts and len(doc):  # Setting `is_sent_start` would read the whole Doc each time.
        is_start = numpy.isin(doc.to_array("IDX"), [0, *starts])
        doc.from_array(["SENT_START"], is_start.astype("uint64"))  # type: ignore[arg-type]
    return doc


def restore_events(events: Events, cleaned: Cleaned) -> Events:
    if not cleaned.is_changed:
        return events
    place = cleaned.place
    return [replace(e.moved(place), sentence=e.sentence and place(*e.sentence)) for e in events]


def restore(clean: Doc, cleaned: Cleaned) -> Doc:
    """Return a Doc of the text as given, with the clean one's annotations."""
    if not cleaned.is_changed:
        return clean
    doc, rows, owners = _tokens(clean, cleaned)
    carry_over(clean, doc, cleaned.place)

    def moved(span: Span) -> Span:
        start, end = (rows[span.start], rows[span.end - 1] + 1) if len(span) else (0, 0)
        return Span(doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)

    if len(clean):
        _copy_attributes(clean, doc, numpy.array(rows), numpy.array(owners))
        if clean.has_annotation("ENT_IOB"):
            doc.set_ents([moved(entity) for entity in clean.ents])
    for key, group in clean.spans.items():
        doc.spans[key] = type(group)(doc, name=key, attrs=group.attrs, spans=[*map(moved, group)])
    for key in [key for key in clean.spans if key + DETAILS in clean.spans]:
        set_details(doc, restore_events(get_events(clean, key), cleaned), key)
    return doc


def _tokens(clean: Doc, cleaned: Cleaned) -> tuple[Doc, list[int], list[int]]:
    """Also return the new index of each clean token, and the clean token that owns each new one."""
    text, position, rows = cleaned.given, 0, []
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

    for i, (index, length) in enumerate(clean.to_array(["IDX", "LENGTH"]).tolist()):
        start, end = cleaned.place(index, index + length)
        cut = _TRAILING.match(text, position, start).end()  # type: ignore[union-attr]
        add(text[position:cut], max(i - 1, 0))
        add(text[cut:start], i)
        rows.append(len(words))
        add(text[start:end], i)
        position = end
    add(text[position:], len(clean) - 1)
    return Doc(clean.vocab, words, spaces), rows, owners


def _copy_attributes(clean: Doc, doc: Doc, rows: numpy.ndarray, owners: numpy.ndarray) -> None:
    """A token that lies between words hangs on its owner."""
    is_parsed, index = clean.has_annotation("DEP"), numpy.arange(len(doc))
    attrs: list[int | str] = [*_BETWEEN_WORDS, "HEAD" if is_parsed else "SENT_START"]
    values = clean.to_array(attrs)[owners]
    between, own = rows[owners] != index, doc.to_array("ORTH")
    for column, name in zip(values.T, _BETWEEN_WORDS.values(), strict=False):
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
