"""A converted corpus, read once and shared by all the runs of a process."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import filter_spans, registry
from spacy.vectors import Vectors

from spacy_gtn_ed._corpus.examples import create_reader

NLP = spacy.blank("en")


@cache
def examples(
    path: str, gold_entities: bool = False, passage_length: int = 0, truncate: int = 0
) -> list[Example]:
    return create_reader(path, gold_entities, passage_length, truncate)(NLP)


@registry.readers("benchmarks.Shared.v1")
def shared_reader(
    path: str,
    gold_entities: bool = False,
    passage_length: int = 0,
    truncate: int = 0,
    limit: int | None = None,
) -> Callable[[Language], list[Example]]:
    return lambda nlp: examples(path, gold_entities, passage_length, truncate)[:limit]


def bare(nlp: Language, doc: Doc) -> Doc:
    """The corpus's tokens and nothing else, in a peer's own vocab."""
    return Doc(nlp.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc])


@registry.readers("benchmarks.Peer.v1")
def peer_reader(path: str, passage_length: int = 0) -> Callable[[Language], list[Example]]:
    """Give the triggers both as entities, for `ner`, and as spans, for `spancat`."""

    @cache
    def read(nlp: Language) -> list[Example]:
        made = []
        for example in examples(path, False, passage_length, 0):
            gold = bare(nlp, example.reference)
            gold.spans["events"] = [
                spacy.tokens.Span(gold, span.start, span.end, span.label_)
                for span in example.reference.spans["events"]
            ]
            gold.ents = filter_spans(gold.spans["events"])
            made.append(Example(bare(nlp, gold), gold))
        return made

    return read


def save_vectors(source: str, docs: Iterable[Doc], folder: Path) -> None:
    """Keep the vectors that these Docs can look up, so that short runs do not load them all."""
    vocab = spacy.load(source).vocab
    words = {form for doc in docs for token in doc for form in (token.text, token.lower_)}
    kept = sorted(word for word in words if vocab.has_vector(word))
    nlp = spacy.blank("en")
    data = numpy.stack([vocab.get_vector(word) for word in kept])
    nlp.vocab.vectors = Vectors(
        strings=nlp.vocab.strings, data=data, keys=[nlp.vocab.strings.add(word) for word in kept]
    )
    nlp.to_disk(folder)
