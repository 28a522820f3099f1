"""Changes to a text, and the way between the offsets before and after them."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..._events import Range

Edit = tuple[int, int, str]  # A stretch of the text, and what takes its place.

# What markup leaves until the spacing is settled, so that a tag's line does not look blank.
NOTHING, SPACE, NEW_LINE, NEW_PARAGRAPH = "\0", "\x1f", "\u2028", "\u2029"


class Rewrite:
    """Applies edits, which are in order and do not overlap. It is false if nothing changed."""

    def __init__(self, old: str, edits: Iterable[Edit]) -> None:
        # For each text: the starts of the changes, and their ends.
        self._old, self._new = ((array("q", [0]), array("q", [0])) for _ in range(2))
        pieces = []
        for start, end, new in edits:
            if new != old[start:end]:
                pieces += [kept := old[self._old[1][-1] : start], new]
                place = self._new[1][-1] + len(kept)
                offsets = start, end, place, place + len(new)
                for edges, offset in zip((*self._old, *self._new), offsets, strict=True):
                    edges.append(offset)
        self.text = "".join([*pieces, old[self._old[1][-1] :]])

    def __bool__(self) -> bool:
        return len(self._old[0]) > 1

    def forward(self, start: int, end: int) -> Range:
        return _across(start, end, self._old, self._new)

    def back(self, start: int, end: int) -> Range:
        return _across(start, end, self._new, self._old)

    def back_together(self, starts: Any, ends: Any) -> tuple[Any, Any]:
        """As `back`, for two NumPy arrays."""
        import numpy

        here, there = numpy.array(self._new), numpy.array(self._old)
        i, j = here[1].searchsorted(starts, "right"), (here[0].searchsorted(ends) - 1).clip(0)
        is_inside = i < here[0].searchsorted(starts, "right")
        shifted = starts + (there[1] - here[1])[i - 1]
        starts = numpy.where(is_inside, there[0].take(i, mode="clip"), shifted)
        return starts, numpy.maximum(starts, there[1][j] + (ends - here[1][j]).clip(0))


def _across(start: int, end: int, here: tuple[array, array], there: tuple[array, array]) -> Range:
    """Carry a stretch to the other text. A change that it touches is taken whole."""
    i = bisect_right(here[1], start)
    is_inside = i < len(here[0]) and here[0][i] <= start
    start = there[0][i] if is_inside else there[1][i - 1] + start - here[1][i - 1]
    j = max(bisect_left(here[0], end) - 1, 0)
    return start, max(start, there[1][j] + max(end - here[1][j], 0))


def replacing(
    pattern: re.Pattern[str], new: Callable[[re.Match[str]], str], text: str
) -> Iterator[Edit]:
    return ((*match.span(), new(match)) for match in pattern.finditer(text))
