"""`gtn_parser`: our own English sentences, tags, parse and names, with nothing to download."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from .._errors import InputError
from .._layers.features import BATCH_TOKENS, runs, split_by_doc
from .._layers.parser import LABELLED, build_parser, labels_of
from .._layers.shim import shim_of
from .._shipped.catalogue import PARSER_WEIGHTS

PARSER = "gtn_parser"

_ATTRS: list[Any] = [*LABELLED, "HEAD", "ENT_IOB"]
_SHOWN_BY = ["TAG", "DEP", "ENT_IOB", "DEP", "ENT_IOB"]  # For each of those.
_UNLABELLED = ["_SP", "dep", ""]  # What `NO_LABEL` means: whitespace, and no name.
_FILE = "parser.safetensors"


@Language.factory(
    PARSER, assigns=["token.tag", "token.dep", "token.head", "token.is_sent_start", "doc.ents"]
)
def make_parser(nlp: Language, name: str) -> "Parser":
    if nlp.lang != "en":
        raise InputError(f"{PARSER} reads English only. Use a spaCy pipeline of your language.")
    return Parser().from_bytes(PARSER_WEIGHTS.read_bytes())


class Parser:
    """It keeps any sentence starts, tags, parse and entities that a Doc already has."""

    def __init__(self) -> None:
        self.model, self._weights = build_parser(), b""

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            filled = [doc for doc in docs if _lacking(doc)]
            for some, _ in runs(numpy.array([len(doc) for doc in filled]), BATCH_TOKENS):
                self._annotate(filled[some])
            yield from docs

    def _annotate(self, docs: list[Doc]) -> None:
        values = self.model.predict(docs).astype("uint64")
        for i, (labels, last) in enumerate(zip(self._labels, _UNLABELLED, strict=True)):
            for vocab in {doc.vocab for doc in docs}:
                keys = [vocab.strings.add(label) for label in (*labels, last)]
            values[:, i] = numpy.array(keys, dtype="uint64")[values[:, i].view("int64")]
        for doc, rows in zip(docs, split_by_doc(values, docs), strict=True):
            columns = _lacking(doc)
            doc.from_array([_ATTRS[i] for i in columns], rows.take(columns, axis=1))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._weights

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if data != self._weights:
            self._labels = labels_of(shim_of(self.model).from_bytes(data).tables)
            self._weights = data
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        Path(path, _FILE).write_bytes(self._weights)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, _FILE).read_bytes())


def _lacking(doc: Doc) -> list[int]:
    """An empty Doc lacks nothing."""
    return [i for i, attr in enumerate(_SHOWN_BY) if not doc.has_annotation(attr)]
