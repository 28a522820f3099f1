"""`gtn_clean_text`: pass on a stand-in for the Doc, which holds the text as a reader sees it."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from .._events import PARTS, get_events, set_events, span_of
from .._internals import carry_over, placed_extensions
from .._io.text.cleaning import Cleaned
from .._io.text.lines import BREAK
from .._io.text.parts import HEADLINE
from .._io.tokenizing import make_doc
from .._pipe.view import event_keys

CLEAN = "gtn_clean_text"
SOURCE = "gtn_source"  # In a stand-in's user data.
RESTORED = "gtn_restored"  # In that of a Doc whose annotations came from a stand-in.
TOKEN_ATTRS = ["NORM", "LEMMA", "MORPH", "TAG", "POS", "DEP"]


class TextSource(NamedTuple):
    cleaned: Cleaned
    doc: Doc | None  # The caller's, which is to get the annotations.


@Language.factory(CLEAN, retokenizes=True)
def make_cleaner(nlp: Language, name: str) -> "Cleaner":
    return Cleaner(nlp)


class Cleaner:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        is_restored = RESTORED in doc.user_data
        if SOURCE in doc.user_data or (is_annotated(doc) and not is_restored):
            return doc
        has_title = any(
            part.label_ == HEADLINE and not part.start for part in doc.spans.get(PARTS, ())
        )
        if not (cleaned := Cleaned(doc.text, has_title=has_title)).is_changed:
            return _described(doc, cleaned)
        clean = self.stand_in(cleaned)
        if is_restored and not _borrow_annotations(doc, clean, cleaned):
            return doc
        carry_over(doc, clean, cleaned.find)
        clean.user_data[SOURCE] = TextSource(cleaned, doc)
        return clean

    def stand_in(self, cleaned: Cleaned) -> Doc:
        return _described(clean_doc(self._nlp, cleaned.text), cleaned)


def _described(doc: Doc, cleaned: Cleaned) -> Doc:
    doc.user_data[SOURCE] = TextSource(cleaned, None)
    doc.spans[PARTS] = [span_of(doc, part) for part in cleaned.parts]
    return doc


def text_of(doc: Doc) -> str:
    """The same as `doc.text`, which joins every token at each reading."""
    source = doc.user_data.get(SOURCE)
    return source.cleaned.text.replace(BREAK, " ") if source else doc.text


def is_annotated(doc: Doc) -> bool:
    """Whether something would be lost with its tokens."""
    attrs = ["TAG", "POS", "LEMMA", "DEP", "ENT_IOB"] + (["SENT_START"] if len(doc) > 1 else [])
    return bool({*doc.spans} - {PARTS} or placed_extensions(doc)) or any(
        map(doc.has_annotation, attrs)
    )


def clean_doc(nlp: Language, text: str) -> Doc:
    """Tokenize a cleaned text. Each paragraph starts a sentence, and no token is whitespace."""
    paragraphs = text.split(BREAK)
    doc = make_doc(nlp, " ".join(paragraphs))
    starts = list(accumulate(len(paragraph) + 1 for paragraph in paragraphs[:-1]))
    if starts and len(doc):  # Setting `is_sent_start` would read the whole Doc each time.
        is_start = numpy.isin(doc.to_array("IDX"), [0, *starts])
        doc.from_array(["SENT_START"], is_start.astype("uint64"))  # type: ignore[arg-type]
    return doc


def _borrow_annotations(doc: Doc, clean: Doc, cleaned: Cleaned) -> bool:
    """Undo `gtn_restore_text`, so that a Doc that is read again gives the same events.

    Return False if the Doc has since got other tokens.
    """
    starts = [start for start, _ in cleaned.places(*clean.to_array(["IDX", "LENGTH"]).T)]
    own = doc.to_array("IDX").astype("int64")
    if not starts or not numpy.isin(starts, own).all():
        return False
    rows, is_parsed = own.searchsorted(starts), doc.has_annotation("DEP")
    attrs: list = [*TOKEN_ATTRS, "ENT_IOB", "ENT_TYPE", "HEAD" if is_parsed else "SENT_START"]
    values: Any = doc.to_array(attrs)[rows]
    if is_parsed:
        heads = values[:, -1].view("int64")
        heads[:] = rows.searchsorted(rows + heads).clip(max=len(rows) - 1) - numpy.arange(len(rows))
    clean.from_array(attrs, values)
    for key in event_keys(doc):
        set_events(clean, [event.moved(cleaned.find) for event in get_events(doc, key)], key)
    return True
