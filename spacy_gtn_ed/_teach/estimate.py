"""How well a lesson does on sentences that it has not seen."""

from collections import Counter
from dataclasses import dataclass

import numpy

from .._nn.words import Words
from .._pipe.taught import Lesson, Marked

ENOUGH = 10

_MOST_FOLDS, _FEW_FOLDS = 150, 10


@dataclass(frozen=True)
class Estimate:
    examples: int
    found: int  # With exactly their words.
    wrong: int

    @property
    def f1(self) -> float:
        return 2 * self.found / (self.examples + self.found + self.wrong)


def leave_one_out(
    words: Words, marks: list[Marked], weights: dict[str, float], threshold: float
) -> dict[str, Estimate]:
    """Teach without each sentence in turn, or of very many, without each tenth."""
    fold = words.sentence % _FEW_FOLDS if words.sentence[-1] >= _MOST_FOLDS else words.sentence
    found, wrong = Counter[str](), Counter[str]()
    for held in (fold == one for one in numpy.unique(fold)):
        gold = {mark[:3] for mark in within(marks, held)}
        for mark in Lesson.of(words, marks, weights, ~held).find(words[held], threshold):
            (found if mark[:3] in gold else wrong)[mark.label] += 1
    counts = Counter(mark.label for mark in marks)
    return {label: Estimate(n, found[label], wrong[label]) for label, n in counts.items()}


def within(marks: list[Marked], kept: numpy.ndarray) -> list[Marked]:
    """The marks on the kept tokens, counted in those."""
    place = (kept.cumsum() - 1).tolist()
    whole = (mark for mark in marks if kept[mark.start : mark.end].all())
    return [Marked(place[mark.start], place[mark.end - 1] + 1, mark.label) for mark in whole]
