"""Parsed corpora from which a few examples of a type are drawn, to fit and to measure `teach`."""

import random
from collections import defaultdict
from pathlib import Path

import numpy
from spacy.language import Language

import spacy_gtn_ed
from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._events import EVENTS
from spacy_gtn_ed._layers.features import bare_doc, read_parses
from spacy_gtn_ed._layers.words import Lexicon, make_words, read_keys
from spacy_gtn_ed._nn.words import Words
from spacy_gtn_ed._pipe.parser import PARSER
from spacy_gtn_ed._pipe.taught import Lesson, Marked
from spacy_gtn_ed._shipped.catalogue import SHIPPED
from spacy_gtn_ed._teach.estimate import within
from spacy_gtn_ed._teach.teaching import bundled_lexicon, detector_of, states_of

FOLDER = Path("corpus/teaching")


class Reader:
    """Reads corpora as a shipped model sees them. A transformer's states are kept on disk."""

    def __init__(self, model: str) -> None:
        self.model, self.is_slow = model, model == "accurate"
        self.nlp: Language = spacy_gtn_ed.load(model)
        self.detector = detector_of(self.nlp)
        self.lexicon: Lexicon = bundled_lexicon()

    def read(self, path: Path, *, unrelated: bool = False, states: bool = True) -> "Pool":
        """`unrelated` keeps the news that has nothing to do with CASIE, and drops its marks."""
        docs = list(read_docs(path, self.nlp.vocab))
        if unrelated:
            docs = [d for d in docs if all("Cyber" not in s.label_ for s in d.spans[EVENTS])]
        marks, first = set(), 0
        for doc in () if unrelated else docs:
            marks |= {Marked(first + s.start, first + s.end, s.label_) for s in doc.spans[EVENTS]}
            first += len(doc)
        docs = list(self.nlp.get_pipe(PARSER).pipe(bare_doc(list(doc)) for doc in docs))
        keys = read_keys(docs, self.lexicon)
        rows = self._states(path, docs) if states else numpy.zeros((len(keys), 1), "float32")
        words = make_words(keys, read_parses(docs), rows, self.lexicon)
        n_words = sum(len(doc.text.split()) for doc in docs)
        return Pool(words, sorted(marks), n_words)

    def _states(self, path: Path, docs: list) -> numpy.ndarray:
        version = f"{SHIPPED[self.model].manifest['sha256'][:8]}-{sum(map(len, docs))}"
        saved = FOLDER / f"{path.parent.name}-{path.stem}-{version}.npy"
        if saved.exists():
            return numpy.load(saved)
        states = states_of(docs, self.detector)
        if self.is_slow:
            numpy.save(saved, states)
        return states


class Pool:
    def __init__(self, words: Words, marks: list[Marked], n_words: int) -> None:
        self.words, self.n_words = words, n_words
        self.marks: dict[str, list[Marked]] = defaultdict(list)
        for mark in marks:
            self.marks[mark.label].append(mark)

    def draw(self, label: str, size: int, rng: random.Random) -> list[int]:
        """Whole sentences, with `size` triggers of the type between them."""
        sentences = self.words.sentence[[mark.start for mark in self.marks[label]]].tolist()
        drawn = []
        for sentence in rng.sample(distinct := sorted({*sentences}), len(distinct)):
            if (count := sentences.count(sentence)) <= size:
                drawn, size = [*drawn, sentence], size - count
        return drawn

    def lesson(self, label: str, sentences: list[int], weights: dict[str, float]) -> Lesson:
        kept = numpy.isin(self.words.sentence, sentences)
        return Lesson.of(self.words[kept], within(self.marks[label], kept), weights)
