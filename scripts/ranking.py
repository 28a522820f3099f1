"""Fit a linear ranker: a weight for each clue, so that the right candidates score highest."""

from collections import Counter
from typing import NamedTuple

import torch

_FEWEST_TEXTS = 3  # In which a clue must occur.


class Case(NamedTuple):
    text: str  # Its id.
    clues: list[list[str]]  # For each candidate.
    right: list[bool]
    importance: float = 1.0


def fit(cases: list[Case], penalty: float) -> dict[str, float]:
    """Maximise the probability of each case's right candidates."""
    seen = {(clue, case.text) for case in cases for clues in case.clues for clue in clues}
    counts = Counter(clue for clue, _ in seen)
    index = {c: n for n, c in enumerate(sorted(c for c in counts if counts[c] >= _FEWEST_TEXTS))}
    width = max(len(case.clues) for case in cases)
    slots, columns = torch.tensor(
        [
            (row * width + n, index[clue])
            for row, case in enumerate(cases)
            for n, clues in enumerate(case.clues)
            for clue in clues
            if clue in index
        ]
    ).T.contiguous()
    right = torch.tensor([case.right + [False] * (width - len(case.right)) for case in cases])
    absent = torch.arange(width) >= torch.tensor([len(case.right) for case in cases])[:, None]
    importance = torch.tensor([case.importance for case in cases])
    weights = torch.zeros(len(index), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        scores = torch.zeros(right.numel()).index_add(0, slots, weights.index_select(0, columns))
        scores = scores.view_as(right).masked_fill(absent, -1e4).log_softmax(1)
        value = -importance @ scores.masked_fill(~right, -1e4).logsumexp(1)
        value = value + penalty * weights.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    fitted = zip(index, weights.tolist(), strict=True)
    return {clue: round(weight, 2) for clue, weight in fitted if abs(weight) > 0.01}
