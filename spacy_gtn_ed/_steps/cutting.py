"""`gtn_cut_text` and `gtn_join_text`: the components between them read a long text in pieces.

A parser's memory follows the length of its Doc. spaCy passes on one Doc at a time, so the first
component holds a long one back, and the second runs those in between on each of its pieces.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from .._errors import InputError
from .._events import get_events
from .._internals import is_transformer_output, placed_extensions, retokenize
from .._io.tokenizing import make_doc
from .._pipe.english import NOT_ENGLISH
from .._pipe.view import event_keys, write_events
from .cleaning import TOKEN_ATTRS
from .restoring import Rebuilder

CUT, JOIN = "gtn_cut_text", "gtn_join_text"
PIECE_CHARACTERS = 50_000

_WHOLE = "gtn_long_text"  # In the user data of the empty Doc that goes on in a long one's place.
_ATTRS: list = [*TOKEN_ATTRS, "ENT_IOB", "ENT_TYPE", "ENT_ID", "ENT_KB_ID"]
_SENTENCE_ENDS = (".", "!", "?")

Component = Callable[[Doc], Doc]


@Language.factory(CUT)
def make_cutter(nlp: Language, name: str) -> Component:
    """The pipeline then takes a text of any length."""
    nlp.make_doc = partial(make_doc, nlp)  # type: ignore[method-assign]
    return hold_back


@Language.factory(JOIN)
def make_joiner(nlp: Language, name: str) -> Rebuilder:
    return Rebuilder(partial(join, partial(_between, nlp)))


def _between(nlp: Language) -> list[Component]:
    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    return [pipe for _, pipe in nlp.pipeline[factories.index(CUT) + 1 : factories.index(JOIN)]]


def hold_back(doc: Doc) -> Doc:
    if not len(doc) or doc[-1].idx < PIECE_CHARACTERS or doc.has_annotation("DEP"):
        return doc
    if len(doc.tensor):  # The pieces would lack it, and a parser would not say so.
        raise InputError(f"{CUT} comes after an encoder. Put it before tok2vec, with `first=True`.")
    return Doc(doc.vocab, user_data={_WHOLE: doc})


def join(components: Callable[[], Iterable[Component]], doc: Doc) -> Doc:
    """Return the Doc that was held back, with the annotations of its pieces."""
    if (whole := doc.user_data.get(_WHOLE)) is None:
        return doc
    pieces: list[Doc] = []
    for piece in _pieces(whole):
        for component in components():
            piece = component(piece)
        # Tensors, and a transformer's output, would take most of the memory.
        piece.tensor = doc.tensor[:0]
        if NOT_ENGLISH not in piece.user_data:
            whole.user_data.pop(NOT_ENGLISH, None)
        elif not pieces:  # It stays only if every piece is foreign.
            whole.user_data[NOT_ENGLISH] = True
        placed = {key: piece.user_data.pop(key) for key in placed_extensions(piece)}
        if not pieces:  # What describes the Doc itself can only be one piece's.
            whole.cats |= piece.cats
            whole.user_data |= {k: v for k, v in piece.user_data.items() if _is_kept(k)}
        piece.user_data = placed
        pieces.append(piece)
    joined = Doc.from_docs(pieces, ensure_whitespace=False, exclude=["tensor"])  # type: ignore[call-arg]
    if len(joined) != len(whole):
        kept = whole.user_data, whole.cats
        retokenize(whole, [t.text for t in joined], [bool(t.whitespace_) for t in joined])
        whole.user_data, whole.cats = kept
    whole.user_data |= joined.user_data
    attrs = _attrs_of(joined)
    whole.from_array(attrs, joined.to_array(attrs))
    for key, group in joined.spans.items():
        whole.spans[key] = [_moved(span, whole, 0) for span in group]
    starts = list(accumulate((len(piece.text) for piece in pieces), initial=0))
    for key in {key for piece in pieces for key in event_keys(piece)}:
        found = (
            event.moved(partial(_shifted, start))
            for piece, start in zip(pieces, starts, strict=False)
            for event in get_events(piece, key)
        )
        write_events(whole, list(found), key)
    return whole


def _is_kept(key: object) -> bool:
    return key != NOT_ENGLISH and not is_transformer_output(key)


def _attrs_of(doc: Doc) -> list:
    return [*_ATTRS, "HEAD" if doc.has_annotation("DEP") else "SENT_START"]


def _shifted(offset: int, start: int, end: int) -> tuple[int, int]:
    return offset + start, offset + end


def _moved(span: Span, doc: Doc, shift: int) -> Span:
    start, end = span.start + shift, span.end + shift
    return Span(doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)


def _pieces(doc: Doc) -> Iterator[Doc]:
    attrs = _attrs_of(doc)
    array: Any = doc.to_array(attrs)
    for start, end in pairwise(cuts(doc)):
        tokens = doc[start:end]
        piece = Doc(doc.vocab, [t.text for t in tokens], [bool(t.whitespace_) for t in tokens])
        piece.from_array(attrs, array[start:end].copy())
        for key, group in doc.spans.items():
            inside = (span for span in group if start <= span.start < span.end <= end)
            piece.spans[key] = [_moved(span, piece, -start) for span in inside]
        yield piece


def cuts(doc: Doc) -> list[int]:
    """The first token of each piece, and then the Doc's length."""
    index, found = doc.to_array("IDX").astype("int64"), [0]
    while index[-1] - (start := index[found[-1]]) >= PIECE_CHARACTERS:
        low, high = index.searchsorted([start + PIECE_CHARACTERS // 2, start + PIECE_CHARACTERS])
        places = range(max(high - 1, low), low - 1, -1)
        found.append(max(places, key=partial(_fitness, doc)))
    return [*found, len(doc)]


def _fitness(doc: Doc, i: int) -> int:
    """A piece best starts with a paragraph, or else with a sentence, a line or a word."""
    before = doc[i - 1]
    if doc[i].is_space or not (before.whitespace_ or before.is_space):
        return 0
    if doc[i].is_sent_start or before.text.count("\n") > 1:
        return 4
    if doc[max(i - 3, 0) : i].text.rstrip().rstrip("\"'”’)").endswith(_SENTENCE_ENDS):
        return 3
    return 2 if "\n" in before.text else 1
