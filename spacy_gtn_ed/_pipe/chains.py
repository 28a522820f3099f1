"""From token scores to the probability of every argument: a CRF for each event and role.

A span scores its first token's start score, every token's part score and its last token's end
score. The spans of one role do not overlap. Those of different roles may, as "Treatment" holds
"Drug". With no score for a length, a span of any length costs the same: two passes over the tokens.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy

_LIMIT = 20.0  # Keeps a product of three exponentials inside float32.


class Chains:
    """Arrays are (pairs, slots). A span is a row of (first pair, pair after the last, slot)."""

    def __init__(self, scores: numpy.ndarray, lengths: numpy.ndarray) -> None:
        """scores: (pairs, 3, slots). lengths: (events,), the pairs of each, none of them 0."""
        self._scores = scores.clip(-_LIMIT, _LIMIT)
        # All events step together, the longest first, so that each step is one slice.
        by_length = numpy.argsort(-lengths, kind="stable")
        firsts = (lengths.cumsum() - lengths)[by_length]
        counts = len(lengths) - numpy.bincount(lengths).cumsum()[:-1]
        order = numpy.concatenate([firsts[:count] + t for t, count in enumerate(counts.tolist())])
        steps = [slice(a, b) for a, b in pairwise([0, *counts.cumsum().tolist()])]
        start, part, end = numpy.exp(self._scores.transpose(1, 0, 2).take(order, axis=1))

        # Against all that can follow a free token: the odds that a span starts at this token, and
        # the weight of all that can follow if a span runs on past it.
        odds, onward = numpy.empty_like(start), numpy.zeros_like(start)
        carried = onward[:0]
        for step in reversed(steps):
            onward[step][: len(carried)] = carried
            within = part[step] * (end[step] + onward[step])
            odds[step] = start[step] * within
            carried = within / (1 + odds[step])
        opens, goes_on = odds / (1 + odds), onward / (end + onward)
        entered = numpy.zeros_like(start)  # P(a span runs into the token)
        for step, following in pairwise(steps):
            inside = entered[step] + (1 - entered[step]) * opens[step]
            entered[following] = (inside * goes_on[step])[: following.stop - following.start]

        back = numpy.empty_like(order)
        back[order] = numpy.arange(len(order))
        self._starts, self._goes_on = ((1 - entered) * opens)[back], goes_on[back]
        self._in_steps = back, odds, entered

    def decode(self, threshold: float) -> Iterator[tuple[int, int, int, float]]:
        """Yield spans with their probability, likeliest first, skipping any that overlaps one."""
        threshold = max(threshold, 1e-6)  # Or every span of every role would be a candidate.
        first, slot = numpy.nonzero(self._starts >= threshold)
        last, mass = first, self._starts[first, slot]
        found: list[tuple[float, int, int, int]] = []
        while len(first):
            goes_on = self._goes_on[last, slot]
            here, mass = mass * (1 - goes_on), mass * goes_on
            ended, alive = here >= threshold, mass >= threshold
            found += zip(*(a[ended].tolist() for a in (here, first, last + 1, slot)), strict=True)
            first, last, slot, mass = first[alive], last[alive] + 1, slot[alive], mass[alive]
        taken = [bytearray(len(self._starts)) for _ in range(self._starts.shape[1])]
        for probability, a, b, i in sorted(found, reverse=True):
            if 1 not in taken[i][a:b]:
                taken[i][a:b] = b"\1" * (b - a)
                yield a, b, i, probability

    def loss(
        self, gold: dict[tuple[int, int, int], float], labelled: numpy.ndarray
    ) -> tuple[float, numpy.ndarray]:
        """Return -log P(exactly these spans) over the `labelled` pairs, and its gradient.

        Each has a weight, as in `Lattice.loss`.
        """
        back, odds, entered = self._in_steps
        inside = entered[back] + self._starts
        gradient = numpy.stack([self._starts, inside, inside * (1 - self._goes_on)], axis=1)
        wanted = numpy.zeros_like(gradient)
        for (a, b, slot), weight in gold.items():
            wanted[a, 0, slot] = wanted[a:b, 1, slot] = wanted[b - 1, 2, slot] = weight
        loss = numpy.log1p(odds[back][labelled]).sum() - (wanted * self._scores).sum()
        return float(loss), (gradient - wanted) * labelled[:, None, None]
