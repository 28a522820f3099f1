"""Precision, recall and F1 of any sets of keys, with bootstrap intervals over documents."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._pipe.scorer import Named

RESAMPLES = 1000

# The numbers of correct, predicted and gold keys, (1 + resamples, 3). The corpus's come first.
Counts = dict[str, np.ndarray]


def count(documents: Iterable[Named]) -> Counts:
    """Each document has predicted and gold keys under some names."""
    row_of: dict[str, int] = {}
    entries = []  # Sparse, since a table of documents by types can be far larger than the corpus.
    n = 0
    for n, named in enumerate(documents, 1):
        for name, (found, gold) in named.items():
            first = 3 * row_of.setdefault(name, len(row_of))
            for cell, keys in enumerate((found & gold, found, gold), first):
                if keys:
                    entries.append((n - 1, cell, len(keys)))
    docs, cells, counts = np.array(entries, dtype=np.int64).reshape(-1, 3).T

    def total(copies: np.ndarray) -> np.ndarray:
        return np.bincount(cells, counts * copies[docs], minlength=3 * len(row_of))

    # The draws depend on the number of documents alone, which pairs them across systems.
    random = np.random.default_rng(0)
    draws = (random.integers(n, size=n) for _ in range(RESAMPLES if n > 1 else 0))
    totals = np.array([total(np.ones(n)), *(total(np.bincount(d, minlength=n)) for d in draws)])
    return {name: totals[:, 3 * row : 3 * row + 3] for name, row in row_of.items()}


def measures(counts: np.ndarray) -> dict[str, np.ndarray]:
    """A measure is NaN where it has nothing to count."""
    correct, predicted, gold = np.moveaxis(counts, -1, 0)
    with np.errstate(invalid="ignore"):
        return {
            "p": correct / predicted,
            "r": correct / gold,
            "f": 2 * correct / (predicted + gold),
        }


def macro_f(counts: Iterable[np.ndarray]) -> np.ndarray:
    """The mean F1 of the labels that are gold or predicted."""
    values = np.array([measures(some)["f"] for some in counts])
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)


def estimates(**values: np.ndarray) -> dict[str, Any]:
    """Each measure on the corpus, and its interval from the resamples."""
    return {
        **{name: float(np.nan_to_num(some[0])) for name, some in values.items()},
        **{f"{name}_interval": _interval(some[1:]) for name, some in values.items()},
    }


def rows(counts: Counts) -> dict[str, Any]:
    return {
        name: estimates(**measures(some))
        | dict(zip(("correct", "predicted", "gold"), map(int, some[0]), strict=True))
        for name, some in counts.items()
    }


def _interval(values: np.ndarray) -> list[float] | None:
    # A resample that lacks a rare type says nothing about it; a zero would drag the interval down.
    values = values[~np.isnan(values)]
    return np.percentile(values, [2.5, 97.5]).tolist() if len(values) else None
