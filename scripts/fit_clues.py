"""Fit the weights of the clues by which `teach` finds a type, over many draws of many types."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy
import typer

from spacy_gtn_ed._nn.matching import anchor_of
from spacy_gtn_ed._shipped.catalogue import CLUES
from spacy_gtn_ed._teach.teaching import encoder_kind

from .episodes import FOLDER, Pool, Reader

_SIZES = (2, 5, 10, 20, 40)
# What a miss costs beside a false alarm, which puts the best F1 near the usual threshold.
_MISS, _MISS_OF_A_NEW_WORD = 1.8, 2.8
_UNRELATED, _OWN_SENTENCE = 3, 0.1  # What a word counts for in other news, and in the examples.
_PENALTY = 0.01

Rows = tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]  # Clues, answers and importance.


def main(model: str, corpus: Path = Path("corpus")) -> None:
    """Our sample stands for sentences that a user makes up, and Wikinews for the text they meet.

    Both shipped models know the types of those two, so only the others can weigh their states.
    """
    reader = Reader(model)
    sample = reader.read(corpus / "sample/train.spacy", states=False)
    news = reader.read(corpus / "news/train.spacy", states=False)
    geneva = reader.read(FOLDER / "geneva-val.spacy")
    casie = reader.read(corpus / "casie/dev.spacy")
    unrelated = reader.read(corpus / "news/dev.spacy", unrelated=True)
    label = next(iter(casie.marks))
    matcher = casie.lesson(label, casie.draw(label, 5, random.Random(0)), {}).matchers[label]
    names = list(matcher.clues(casie.words[:100])[1])

    unknown = [_rows(geneva, 2, 1.0, [geneva]), _rows(casie, 4, 0.6, [casie, unrelated])]
    of_words = numpy.array(["state" not in name for name in names])
    known = _rows(sample, 1, 1.0, [news])
    everything = [(clues * of_words, *rest) for clues, *rest in [known, *unknown]]
    weights = _fit(everything, numpy.zeros(len(names)), _PENALTY)
    weights = _fit(unknown, weights, numpy.where(of_words, 30 * _PENALTY, _PENALTY))

    saved = json.loads(CLUES.read_bytes()) if CLUES.exists() else {}
    saved[encoder_kind(reader.detector)] = dict(zip(names, weights.round(3).tolist(), strict=True))
    CLUES.write_text(json.dumps(saved, indent=2) + "\n", encoding="utf-8", newline="\n")


def _rows(pool: Pool, draws: int, share: float, texts: list[Pool]) -> Rows:
    rng, parts = random.Random(0), []
    for label, marks in sorted(pool.marks.items()):
        for size in [size for size in _SIZES if size + 4 <= len(marks)] * draws:
            parts += _episode(pool, label, size, rng, texts)
    clues, answers, importance = map(numpy.concatenate, zip(*parts, strict=True))
    return clues, answers, importance * share / importance[answers].sum()


def _episode(
    pool: Pool, label: str, size: int, rng: random.Random, texts: list[Pool]
) -> Iterator[Rows]:
    words, marks = pool.words, pool.marks[label]
    if not (sentences := pool.draw(label, size, rng)):
        return
    anchors = numpy.array([anchor_of(words, mark.start, mark.end) for mark in marks])
    # Some users add counter-examples: of a trigger's word, or of anything.
    lemmas = words.lemma[anchors[numpy.isin(words.sentence[anchors], sentences)]]
    without = ~numpy.isin(words.sentence, words.sentence[anchors])
    for among, counts in [(numpy.isin(words.lemma, lemmas), (0, 0, 2, 5)), (True, (0, 0, 5, 40))]:
        others = numpy.unique(words.sentence[among & without]).tolist()
        sentences += rng.sample(others, min(rng.choice(counts), len(others) // 2))
    matcher = pool.lesson(label, sentences, {}).matchers[label]
    for text in texts:
        index, clues, _ = matcher.clues(text.words)
        gold = text.marks.get(label, [])
        answers = numpy.isin(index, [anchor_of(text.words, m.start, m.end) for m in gold])
        inside = numpy.isin(index, [i for mark in gold for i in range(mark.start, mark.end)])
        miss = numpy.where(clues["times_marked"], _MISS, _MISS_OF_A_NEW_WORD)
        importance = numpy.where(answers, miss, ~inside) * (1 if text.marks else _UNRELATED)
        if text is pool:
            importance[numpy.isin(words.sentence[index], sentences)] *= _OWN_SENTENCE
        columns = numpy.stack([*clues.values()], axis=1, dtype="float32")
        yield columns, answers, importance / (len(texts[0].marks[label]) + 10) ** 0.7


def _fit(parts: list[Rows], prior: numpy.ndarray, penalty: float | numpy.ndarray) -> numpy.ndarray:
    """Logistic regression by Newton's method, drawn towards `prior`."""
    clues, answers, importance = map(numpy.concatenate, zip(*parts, strict=True))
    clues, importance = clues.astype("float64"), importance / importance[answers].sum()
    weights, pull = prior.copy(), penalty * clues.var(0) + 1e-7
    for _ in range(16):
        p = 1 / (1 + numpy.exp(-clues @ weights))
        gradient = clues.T @ (importance * (p - answers)) + pull * (weights - prior)
        hessian = (clues.T * (importance * p * (1 - p))) @ clues + numpy.diag(pull)
        step = numpy.linalg.solve(hessian, gradient)
        weights -= step / max(1, numpy.abs(clues @ step).max() / 8)  # A long one can overshoot.
    return weights


if __name__ == "__main__":
    typer.run(main)
