"""From token scores to the probability of every span: a semi-Markov CRF over each sentence.

A span's score for a type adds its first token's start score, every token's part score, its last
token's end score, and a score for its length. A reading of a sentence is a set of spans that do
not overlap; its probability is proportional to exp of their total. A trigger's confidence is the
probability of all the readings that hold it. Time and memory are linear in the tokens.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy
import torch
from numpy.lib.stride_tricks import sliding_window_view

from .._layers.threads import one_thread

_LOG_MAX = 600.0  # Keeps a span's product of exponentials inside float64.


class Trigger(NamedTuple):
    start: int
    end: int
    type: int


class Lattice:
    """Arrays of (tokens, max_length) hold at [i, w] the span of tokens i to i + w."""

    def __init__(self, scores: numpy.ndarray, lengths: numpy.ndarray, n_types: int) -> None:
        """scores: (tokens, 3 * n_types + max_length). lengths: (sentences,), none of them 0."""
        self._n, self._width = len(scores), scores.shape[1] - 3 * n_types
        self._cuts = [n_types, 2 * n_types, 3 * n_types]
        limit = _LOG_MAX / (self._width + 3)
        # Tokens run along the last axis, so that shifts are cheap. Spans may look into the padding.
        factors = numpy.zeros((scores.shape[1], self._n + self._width))
        factors[:, : self._n] = scores.T.clip(-limit, limit)
        with one_thread():  # NumPy's takes several times as long in float64.
            torch.from_numpy(factors[:, : self._n]).exp_()
        self._start, self._part, self._end, length = numpy.split(factors, self._cuts)
        tokens_left = lengths.cumsum().repeat(lengths) - numpy.arange(self._n)
        self._lengths = lengths
        self._length = length[:, : self._n].T * (numpy.arange(self._width) < tokens_left[:, None])
        by_length = [numpy.einsum("tn,tn->n", run, end) for run, end in self._by_length()]
        mass = numpy.stack(by_length, axis=1) * self._length
        self._outside, context = _forward_backward(mass, lengths)
        self._any_type = mass * context
        self._scale = self._length * context

    def decode(self, threshold: float) -> list[tuple[Trigger, float]]:
        """Take the likeliest triggers first, and skip those that overlap one already taken."""
        start, extra = numpy.nonzero((self._any_type >= threshold) & (self._any_type > 0))
        by_type = self._probabilities(start, extra)
        best, confidence = by_type.argmax(0).tolist(), by_type.max(0, initial=0).clip(max=1)
        taken, found = bytearray(self._n), []
        for i in numpy.argsort(-confidence, kind="stable").tolist():
            a, b = int(start[i]), int(start[i] + extra[i]) + 1
            if confidence[i] >= threshold and not any(taken[a:b]):
                taken[a:b] = b"\1" * (b - a)
                found.append((Trigger(a, b, best[i]), float(confidence[i])))
        return sorted(found)

    def probability(self, trigger: Trigger) -> float:
        start, extra = numpy.array([[trigger.start], [trigger.end - trigger.start - 1]])
        return float(self._probabilities(start, extra)[trigger.type, 0])

    def rates(self) -> numpy.ndarray:
        """For each sentence, -log P(no trigger) over its length: if small, triggers per token."""
        totals = numpy.add.reduceat(
            -numpy.log(self._outside), self._lengths.cumsum() - self._lengths
        )
        return totals / self._lengths

    def loss(self, gold: Mapping[Trigger, float]) -> tuple[float, numpy.ndarray]:
        """Return -log P(exactly these triggers), and its gradient for the scores.

        Each has a weight: 1, or a teacher's probability, which makes this a cross-entropy.
        """
        n = self._n
        gradient = numpy.zeros((self._cuts[-1] + self._width, n + self._width))
        d_start, d_part, d_end, d_length = numpy.split(gradient, self._cuts)
        for w, (run, end) in enumerate(self._by_length()):
            marginal = run * end * self._scale[:, w]
            d_start[:, :n] += marginal
            d_end[:, w : n + w] += marginal
        # A token is part of the spans that have started and not yet ended.
        d_part[:] = (d_start - d_end).cumsum(1) + d_end
        d_length[:, :n] = self._any_type.T
        loss = -numpy.log(self._outside).sum()
        for (a, b, kind), weight in gold.items():
            d_start[kind, a] -= weight
            d_part[kind, a:b] -= weight
            d_end[kind, b - 1] -= weight
            d_length[b - a - 1, a] -= weight
            edges = self._start[kind, a] * self._end[kind, b - 1] * self._length[a, b - a - 1]
            loss -= weight * numpy.log(edges * self._part[kind, a:b].prod())
        return float(loss), numpy.ascontiguousarray(gradient[:, :n].T, dtype="float32")

    def _by_length(self) -> Iterator[tuple[numpy.ndarray, numpy.ndarray]]:
        """Yield two (types, tokens) factors, whose product scores the spans of each length."""
        run = self._start[:, : self._n].copy()
        for w in range(self._width):
            run *= self._part[:, w : self._n + w]
            yield run, self._end[:, w : self._n + w]

    def _probabilities(self, start: numpy.ndarray, extra: numpy.ndarray) -> numpy.ndarray:
        """Return (types, spans)."""
        product = self._start[:, start] * self._end[:, start + extra]
        for w in range(extra.max(initial=0) + 1):
            product *= numpy.where(w <= extra, self._part[:, start + w], 1.0)
        return product * self._scale[start, extra]


def _forward_backward(
    mass: numpy.ndarray, lengths: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return P(token is in no span | no span runs into it), and each span's P / mass.

    These are ratios of the usual sums, so they need no logarithms. All sentences step together.
    """
    n, width = mass.shape
    order = numpy.argsort(-lengths)
    first = (lengths.cumsum() - lengths)[order]
    n_longer = len(lengths) - numpy.bincount(lengths).cumsum()[:-1]
    steps = [first[:count] + t for t, count in enumerate(n_longer.tolist())]
    outside = numpy.ones(n + width)
    ahead = sliding_window_view(outside, width)
    for i in reversed(steps):  # outside[i] is still 1 as it is read.
        outside[i] = 1 / (1 + numpy.einsum("sw,sw->s", mass[i], ahead[i].cumprod(1)))
    given_free = ahead[:n].cumprod(1)
    # moves[i, w]: P(the next token that no span runs into is i + w + 1 | none runs into i)
    moves = mass * given_free
    moves[:, 0] += outside[:n]
    arrivals = numpy.zeros((n + width, width))
    for w in range(width):
        arrivals[w + 1 : n + w + 1, width - 1 - w] = moves[:, w]
    free = numpy.zeros(width + n)
    behind = sliding_window_view(free, width)
    arrivals[first] = 0
    free[width + first] = 1
    for i in steps[1:]:
        free[width + i] = numpy.einsum("sw,sw->s", behind[i], arrivals[i])
    return outside[:n], free[width:, None] * given_free
