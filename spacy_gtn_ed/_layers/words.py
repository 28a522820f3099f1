"""Docs as the `Words` that taught types compare."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy
from spacy.strings import get_string_id  # type: ignore[attr-defined]
from spacy.tokens import Doc

from .._nn.words import ADJECTIVE, NAME, NOUN, OTHER, PARTICLE, VERB, Words, contexts, dot, unit
from .features import Parses, find, read_attrs, read_features
from .shim import Tables

_KINDS = {
    PARTICLE: "RP",
    VERB: "VB VBD VBG VBN VBP VBZ",
    NOUN: "NN NNS",
    NAME: "NNP NNPS",
    ADJECTIVE: "JJ JJR JJS",
}
_COMMON = 500  # The rank in the table at which a word has a rarity of a half.
_FIT_ROWS = 20_000
_INFLECTED = "VBD VBG VBN VBZ NNS"
_ENDINGS = [  # An inflected word's, and what may have stood in its place.
    *((ending, "") for ending in ("s", "es", "ed", "ing")),
    *(("ed", "e"), ("ing", "e"), ("ies", "y"), ("ied", "y"), ("ying", "ie")),
]
_MOST_STEMS = 20_000


class Lexicon:
    """A table of word vectors, as `copy_table` gives it, with the most frequent words first."""

    def __init__(self, tables: Tables) -> None:
        self.tables = {name: tables[name] for name in ("vector_keys", "vector_rows", "vectors")}
        self._stems: dict[str, str] = {}

    @cached_property
    def _whitening(self) -> tuple[numpy.ndarray, numpy.ndarray]:
        """For words as often as text has them, by Zipf's law, so that unrelated texts score 0."""
        sample = unit(self.tables["vectors"][:_FIT_ROWS].astype("float32"))
        share = 1 / (numpy.arange(len(sample), dtype="float32") + _COMMON)
        share = (share / share.sum())[:, None]
        mean = (share * sample).sum(0)
        columns = ((sample - mean) * share**0.5).T
        variances, axes = numpy.linalg.eigh(dot(columns, columns).astype("float64"))
        return mean, (axes / variances**0.5 @ axes.T).astype("float32")

    def rows(self, *keys: numpy.ndarray) -> numpy.ndarray:
        """For each token, the row of the first of its keys that has one, or -1."""
        found = numpy.full(len(keys[0]), -1)
        for some in keys:
            found = numpy.where(
                found < 0, find(self.tables["vector_keys"], some, missing=-1), found
            )
        return numpy.where(found < 0, -1, self.tables["vector_rows"][found])

    def stem(self, word: str) -> str:
        """Of the words that an inflected one could be made from, the nearest in meaning."""
        if word not in self._stems:
            stems = [word.removesuffix(old) + new for old, new in _ENDINGS if word.endswith(old)]
            stems += [stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]]
            rows = self.rows(_keys([word, *stems]))
            vectors = unit(self.tables["vectors"][rows].astype("float32"))
            nearness = numpy.where(rows < 0, -2, vectors @ vectors[0] * (rows[0] >= 0))
            nearness[0] = -1  # The word stays as it is if the table has none of them.
            if len(self._stems) > _MOST_STEMS:
                self._stems.clear()
            self._stems[word] = [word, *stems][nearness.argmax()]
        return self._stems[word]

    def vectors(self, rows: numpy.ndarray) -> numpy.ndarray:
        (mean, matrix), (rows, index) = self._whitening, numpy.unique(rows, return_inverse=True)
        vectors = unit(dot(unit(self.tables["vectors"][rows].astype("float32")) - mean, matrix))
        return (vectors * (rows >= 0)[:, None])[index]


def read_keys(docs: Sequence[Doc], table: Lexicon) -> numpy.ndarray:
    """What `make_words` needs of each token, so that a long Doc can be taken in parts."""
    lemmas = [_lemmas(doc, table) for doc in docs]  # Each may have a vocab of its own.
    prefix = read_features(docs, ["prefix"])["prefix"]
    owner = numpy.arange(len(docs)).repeat([len(doc) for doc in docs])
    attrs = read_attrs(docs, ["ORTH", "LOWER", "TAG", "IS_ALPHA"])
    return numpy.column_stack([attrs, numpy.concatenate(lemmas), prefix, owner])


def _lemmas(doc: Doc, table: Lexicon) -> numpy.ndarray:
    """In lower case. Our own parser gives none, so they are then guessed."""
    keys = read_features([doc], ["word", "lemma"])["lemma"]
    is_inflected = _is_any(read_attrs([doc], ["TAG"])[:, 0], _INFLECTED)
    guess = is_inflected & (not doc.has_annotation("LEMMA"))
    _, first, index = numpy.unique(keys ^ guess, return_index=True, return_inverse=True)
    words = (doc.vocab.strings[key].lower() for key in keys[first].view("uint64").tolist())
    lemmas = (table.stem(w) if g else w for w, g in zip(words, guess[first], strict=True))
    return _keys(lemmas)[index]


def _keys(words: Iterable[str]) -> numpy.ndarray:
    return numpy.array([*map(get_string_id, words)], dtype="uint64").view("int64")


def make_words(keys: numpy.ndarray, parses: Parses, states: numpy.ndarray, table: Lexicon) -> Words:
    orth, form, tag, is_alpha, lemma, prefix, doc = keys.T
    kind = numpy.full(len(keys), OTHER)
    for one, tags in _KINDS.items():
        kind[_is_any(tag, tags)] = one
    kind[_is_any(parses.dep, "aux auxpass")] = OTHER
    own, root = table.rows(form, orth), table.rows(lemma, form, orth)
    rank = numpy.where(root < 0, len(table.tables["vectors"]), root).astype("float32")
    rarity, meaning = rank / (rank + _COMMON), table.vectors(root)
    around = contexts(
        meaning * (is_alpha > 0)[:, None],
        rarity * (kind >= VERB),
        parses.head,
        parses.dep,
        parses.lengths,
        doc[parses.lengths.cumsum() - 1],
    )
    vector = unit(table.vectors(own) + 2 * meaning)
    return Words(
        form, lemma, prefix, parses.dep, kind, rarity, vector=vector, state=states, **around
    )


def _is_any(keys: numpy.ndarray, names: str) -> numpy.ndarray:
    return numpy.isin(keys, _keys(names.split()))
