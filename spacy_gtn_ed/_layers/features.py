"""Docs as arrays: token attributes, their vocabularies, sentences and parses."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal, NamedTuple

import numpy
from spacy.strings import hash_string  # type: ignore[attr-defined]
from spacy.tokens import Doc, Token

from .._io.text.typography import plain_token
from .._nn.gtn import NO_EDGE

Feature = Literal["prefix", "suffix", "shape", "lemma", "tag", "pos", "entity", "position"]

BATCH_TOKENS = 6000  # Large enough to hide the overhead, small enough to stay in the cache.

ATTRS = {
    "word": "LOWER",
    "prefix": "LOWER",
    "suffix": "SUFFIX",
    "shape": "SHAPE",
    "lemma": "LEMMA",
    "tag": "TAG",
    "pos": "POS",
    "entity": "ENT_TYPE",
    "position": "SENT_START",
}
_PREFIX_LENGTH = 4
_MOST_KNOWN_PREFIXES = 50_000
_LAST_POSITION = 49  # Later tokens share it, so that a sentence may have any length.

_known_prefixes: dict[int, int] = {}  # From hash to hash, so it holds for every vocab.


class Parses(NamedTuple):
    """The parses of a batch, with labels still as string hashes."""

    head: numpy.ndarray  # (tokens,) the head's index in the batch; the token's own if it has none
    dep: numpy.ndarray  # (tokens,)
    lengths: numpy.ndarray  # (sentences,)

    @property
    def has_head(self) -> numpy.ndarray:
        return self.head != numpy.arange(len(self.head))

    def part(self, sentences: slice, tokens: slice) -> "Parses":
        return Parses(self.head[tokens] - tokens.start, self.dep[tokens], self.lengths[sentences])

    def label_rows(self, known: numpy.ndarray) -> numpy.ndarray:
        return numpy.where(self.has_head, find(known, self.dep, missing=len(known)), NO_EDGE)


def read_attrs(docs: Sequence[Doc], attrs: list[Any]) -> numpy.ndarray:
    """Return (tokens, attrs). Hashes are viewed as signed, as safetensors will hold them."""
    arrays = [doc.to_array(attrs).reshape(len(doc), len(attrs)) for doc in docs]
    return numpy.concatenate(arrays).view("int64")


def with_plain_marks(doc: Doc) -> Doc:
    """The Doc, or one with its tokens and annotations, and no curly quote or ligature."""
    odd = numpy.flatnonzero(doc.to_array("IS_ASCII") == 0).tolist()
    changed = {i: plain for i in odd if (plain := plain_token(doc[i].text)) != doc[i].text}
    if not changed:
        return doc
    words, spaces = doc.to_array("ORTH").tolist(), doc.to_array("SPACY").tolist()
    for i, plain in changed.items():
        words[i] = plain
    attrs: list = ["TAG", "POS", "MORPH", "LEMMA", "ENT_IOB", "ENT_TYPE", "DEP"]
    attrs.append("HEAD" if doc.has_annotation("DEP") else "SENT_START")
    return Doc(doc.vocab, words, spaces).from_array(attrs, doc.to_array(attrs))  # type: ignore[arg-type]


def sentence_lengths(docs: Sequence[Doc]) -> numpy.ndarray:
    starts = read_attrs(docs, ["SENT_START"])[:, 0] == 1
    doc_lengths = numpy.array([len(doc) for doc in docs if len(doc)], dtype="int64")
    starts[doc_lengths.cumsum() - doc_lengths] = True
    return numpy.diff(numpy.flatnonzero(starts), append=len(starts))


def bare_doc(tokens: list[Token], words: list[str] | None = None) -> Doc:
    """All that a transformer reads of whole sentences: their words, spaces and starts."""
    spaces = [bool(token.whitespace_) for token in tokens]
    starts: list[Any] = [bool(token.is_sent_start) for token in tokens]
    words = words or [token.text for token in tokens]
    return Doc(tokens[0].vocab, words, spaces, sent_starts=starts)


def positions(lengths: numpy.ndarray) -> numpy.ndarray:
    """Each token's index within its sentence."""
    return numpy.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)


def read_parses(docs: Sequence[Doc]) -> Parses:
    offset, dep = read_attrs(docs, ["HEAD", "DEP"]).T
    lengths = sentence_lengths(docs)
    # A parse with a cycle has no clean sentence edges. Drop the arcs that cross one.
    target = positions(lengths) + offset
    inside = (target >= 0) & (target < lengths.repeat(lengths))
    return Parses(numpy.arange(len(dep)) + offset * inside, dep, lengths)


def read_features(docs: Sequence[Doc], names: Sequence[str]) -> dict[str, numpy.ndarray]:
    """Return one key a token for each feature."""
    keys = dict(zip(names, read_attrs(docs, [ATTRS[name] for name in names]).T, strict=True))
    if "lemma" in keys:  # With no lemmatizer ahead, most words are still their own lemma.
        keys["lemma"] = numpy.where(keys["lemma"], keys["lemma"], keys["word"])
    if "position" in keys:
        keys["position"] = positions(sentence_lengths(docs)).clip(max=_LAST_POSITION)
    if "prefix" in keys:
        keys["prefix"] = _prefixes(docs, keys["prefix"])
    return keys


def _prefixes(docs: Sequence[Doc], words: numpy.ndarray) -> numpy.ndarray:
    distinct, first, inverse = numpy.unique(words, return_index=True, return_inverse=True)
    hashes = distinct.view("uint64").tolist()
    found = list(map(_known_prefixes.get, hashes))
    if len(_known_prefixes) > _MOST_KNOWN_PREFIXES:
        _known_prefixes.clear()
    # Docs of one batch may have different vocabs.
    doc_of = numpy.arange(len(docs)).repeat([len(doc) for doc in docs])[first]
    for i in [i for i, prefix in enumerate(found) if prefix is None]:
        word = docs[doc_of[i]].vocab.strings[hashes[i]]
        found[i] = _known_prefixes[hashes[i]] = hash_string(word[:_PREFIX_LENGTH])
    return numpy.array(found, dtype="uint64").view("int64")[inverse]


def find(known: numpy.ndarray, keys: numpy.ndarray, *, missing: int) -> numpy.ndarray:
    """Each key's index in the sorted array `known`."""
    if not len(known):
        return numpy.full(len(keys), missing)
    index = known.searchsorted(keys).clip(max=len(known) - 1)
    return numpy.where(known[index] == keys, index, missing)


def split_by_doc(rows: Any, docs: Sequence[Doc]) -> list[Any]:
    """Cut an array with a row for each token into views, one for each Doc."""
    return [rows[a:b] for a, b in pairwise(accumulate(map(len, docs), initial=0))]


def runs(lengths: numpy.ndarray, size: int) -> Iterator[tuple[slice, slice]]:
    """Group items up to a total length of `size`. Yield each group's items, and their rows."""
    ends, item, row = lengths.cumsum(), 0, 0
    while item < len(lengths):
        after = max(int(ends.searchsorted(row + size, side="right")), item + 1)
        yield slice(item, after), slice(row, int(ends[after - 1]))
        item, row = after, int(ends[after - 1])
