"""Every learned choice is the same: add up the weights of each option's clues, and take the best.

`scripts/fit_incidents.py` fits the weights.
"""

import json
from collections.abc import Iterable
from functools import cache
from itertools import chain, repeat
from math import exp
from typing import Any, NamedTuple

from ..._events import Range
from ..._shipped.catalogue import INCIDENT_FILES


class Option(NamedTuple):
    value: Any
    clues: list[str]
    source: Range = (0, 0)  # The words that give it.
    chance: float = 1.0  # Once it is chosen.
    share: float = 1.0  # The same, if the first option is ruled out.


@cache
def weights() -> dict[str, dict[str, float]]:
    """By choice, and then by clue."""
    return json.loads((INCIDENT_FILES / "weights.json").read_bytes())


def choose(choice: str, options: list[Option], least: float | None = None) -> Option:
    """Return the likeliest option.

    With `least`, the first option stands for none. The best other needs that share of their odds.
    """
    if len(options) == 1:
        return options[0]
    weight = weights()[choice].get
    scores = [sum(map(weight, option.clues, repeat(0.0))) for option in options]
    top = max(scores)
    odds = [exp(score - top) for score in scores]
    best = max(range(least is not None, len(odds)), key=odds.__getitem__, default=0)
    if least is not None and odds[best] < least * (odds[best] + odds[0]):
        best = 0
    chance, share = odds[best] / sum(odds), odds[best] / (sum(odds[1:]) or 1)
    return options[best]._replace(chance=chance, share=share)


def pooled(options: Iterable[Option]) -> list[Option]:
    """One option for each value, with all of its clues and its first source."""
    by_value: dict[Any, list[Option]] = {}
    for option in options:
        by_value.setdefault(option.value, []).append(option)
    pools = []
    for same in by_value.values():
        clues = [*dict.fromkeys(chain.from_iterable(option.clues for option in same))]
        clues.append(f"times {min(len(same), 4)}")
        pools.append(Option(same[0].value, clues, same[0].source))
    return pools


def over(name: str, amount: float, *marks: float) -> list[str]:
    """Clues for an amount: one for each mark that it passes."""
    return [f"{name} over {mark}" for mark in marks if amount > mark]
