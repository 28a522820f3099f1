"""Taught types. They are found beside the model's own events, and never change one."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy
import safetensors.numpy

from .._layers.threads import one_thread
from .._layers.words import Lexicon
from .._nn.matching import Matcher, moments_of
from .._nn.words import Words


class Marked(NamedTuple):
    """A trigger, in tokens."""

    start: int
    end: int
    label: str
    score: float = 1.0


@dataclass(frozen=True)
class Lesson:
    """The types that were taught together. They compete for words."""

    matchers: dict[str, Matcher]
    weights: dict[str, float]  # Saved with it, so that a later release gives the same results.

    @classmethod
    @one_thread()
    def of(
        cls,
        words: Words,
        marks: Sequence[Marked],
        weights: dict[str, float],
        used: numpy.ndarray | None = None,
    ) -> "Lesson":
        """From all the words, or from the whole sentences that `used` marks."""
        used = numpy.ones(len(words), dtype=bool) if used is None else used
        marks = [mark for mark in marks if used[mark.start : mark.end].all()]
        labels = dict.fromkeys(mark.label for mark in marks)
        if not labels:
            return cls({}, weights)
        moments = moments_of(words, used)
        spans = {label: [(m.start, m.end) for m in marks if m.label == label] for label in labels}
        return cls({k: Matcher.of(words, spans[k], used, moments) for k in labels}, weights)

    @one_thread()
    def find(self, words: Words, threshold: float, known: Iterable[Marked] = ()) -> list[Marked]:
        """A trigger may overlap a `known` one of another type."""
        found = [
            Marked(start, end, label, score)
            for label, matcher in self.matchers.items()
            for start, end, score in matcher.find(words, self.weights, threshold)
        ]
        taken: set[tuple[int, str | None]]
        taken, kept = {(i, m.label) for m in known for i in range(m.start, m.end)}, []
        for mark in sorted(found, key=lambda mark: -mark.score):
            tokens = range(mark.start, mark.end)
            if not any((i, None) in taken or (i, mark.label) in taken for i in tokens):
                taken.update((i, None) for i in tokens)
                kept.append(mark)
        return sorted(kept)


@dataclass(frozen=True)
class Taught:
    lexicon: Lexicon
    lessons: tuple[Lesson, ...] = ()

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(label for lesson in self.lessons for label in lesson.matchers))

    def find(self, words: Words, threshold: float, known: list[Marked]) -> list[Marked]:
        """Each lesson only adds to what came before it."""
        found: list[Marked] = []
        for lesson in self.lessons:
            found += lesson.find(words, threshold, known + found)
        return found

    def to_bytes(self) -> bytes:
        plan = [[list(lesson.matchers), lesson.weights] for lesson in self.lessons]
        arrays = {"plan": numpy.frombuffer(json.dumps(plan).encode(), dtype="uint8")}
        for i, lesson in enumerate(self.lessons):
            for j, matcher in enumerate(lesson.matchers.values()):
                arrays |= _flat(matcher, f"{i}.{j}")
        arrays |= self.lexicon.tables
        return safetensors.numpy.save({k: numpy.ascontiguousarray(v) for k, v in arrays.items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Taught":
        arrays, lessons = safetensors.numpy.load(data), []
        for i, (labels, weights) in enumerate(json.loads(arrays["plan"].tobytes())):
            matchers = (_nested(Matcher, arrays, f"{i}.{j}") for j in range(len(labels)))
            lessons.append(Lesson(dict(zip(labels, matchers, strict=True)), weights))
        return cls(Lexicon(arrays), tuple(lessons))


def _flat(value: Any, name: str) -> dict[str, numpy.ndarray]:
    if isinstance(value, numpy.ndarray):
        return {name: value}
    parts = (_flat(part, f"{name}.{field}") for field, part in vars(value).items())
    return {key: array for part in parts for key, array in part.items()}


def _nested(kind: Any, arrays: dict[str, numpy.ndarray], name: str) -> Any:
    if kind is numpy.ndarray:
        return arrays[name].copy()  # Torch warns of a read-only array.
    return kind(*(_nested(field.type, arrays, f"{name}.{field.name}") for field in fields(kind)))
