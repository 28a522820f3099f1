"""A text in three forms: as given, as a reader sees it, and as a model reads it."""

from collections.abc import Iterable
from typing import Any

from ..._events import Mention, Range
from . import repairs, typography
from .html_tags import read_html
from .lines import BREAK, end_paragraphs, spacing
from .parts import dateline_breaks, other_parts
from .rewriting import NEW_PARAGRAPH, Edit, Rewrite

_LAYERS = 3  # A feed escapes the HTML of its items, whose entities may spell invisible characters.


class Cleaned:
    """`visible` has no markup, broken words or odd spacing. `text` also has plain typography.

    In both, one line break ends a paragraph. With `has_title`, the first is the headline.
    """

    def __init__(self, given: str, *, has_title: bool = False) -> None:
        self.given = self.text = given
        self._rewrites: list[Rewrite] = []
        # Each heading's start and level, with the number of rewrites that its offset follows.
        self._headings = [(0, 0, 1)] if has_title else []
        if has_title and (end := given.find("\n")) > 0:  # It ends, whatever its last word is.
            self._apply([(end, end + 1, NEW_PARAGRAPH)])
        has_blocks = self._read_markup()
        self._apply(repairs.footnotes(self.text))
        self._apply(repairs.broken_words(self.text))
        self._apply(spacing(self.text, has_blocks=has_blocks))
        self.visible = self.text = end_paragraphs(self.text)
        self._until_visible = len(self._rewrites)

        self.is_cut_off = self._apply(typography.cut_off(self.text))
        if self._apply(typography.emojis(self.text)) or self.is_cut_off:
            self._apply(typography.gaps(self.text))
        self._apply(typography.marks(self.text))
        self.parts = self._find_parts()

    @property
    def is_changed(self) -> bool:
        return self.text != self.given

    def place(self, start: int, end: int) -> Range:
        """Where a stretch of `text` lies in `given`, without the markup on either side of it."""
        for rewrite in reversed(self._rewrites):
            start, end = rewrite.back(start, end)
        return start, end

    def places(self, starts: Any, lengths: Any) -> list[Range]:
        """As `place`, for NumPy arrays that describe all of a Doc's tokens."""
        starts, ends = starts.astype("int64"), (starts + lengths).astype("int64")
        for rewrite in reversed(self._rewrites):
            starts, ends = rewrite.back_together(starts, ends)
        return [*zip(starts.tolist(), ends.tolist(), strict=True)]

    def find(self, start: int, end: int) -> Range:
        """Where a stretch of `given` lies in `text`."""
        return _forward(self._rewrites, start, end)

    def find_visible(self, start: int, end: int) -> Range:
        """Where a stretch of `given` lies in `visible`."""
        return _forward(self._rewrites[: self._until_visible], start, end)

    def _apply(self, edits: Iterable[Edit]) -> bool:
        if rewrite := Rewrite(self.text, edits):
            self._rewrites.append(rewrite)
            self.text = rewrite.text
        return bool(rewrite)

    def _read_markup(self) -> bool:
        """Read HTML and Markdown. Return whether HTML's blocks make the paragraphs."""
        has_blocks = False
        for layer in range(_LAYERS):
            self._apply(repairs.cdata(self.text))
            markup = read_html(self.text, is_escaped=layer > 0)
            self._apply_with_headings(markup.edits, markup.headings)
            has_blocks |= markup.has_blocks
            if not self._apply(repairs.characters(self.text)):
                break
        if not has_blocks:
            headings: list[tuple[int, int]] = []
            self._apply_with_headings([*repairs.markdown_lines(self.text, headings)], headings)
        for _ in range(_LAYERS):  # A link may be in bold.
            if not self._apply(repairs.markdown_words(self.text)):
                break
        return has_blocks

    def _apply_with_headings(self, edits: list[Edit], headings: list[tuple[int, int]]) -> None:
        self._headings += [(len(self._rewrites), *heading) for heading in headings]
        self._apply(edits)

    def _find_parts(self) -> list[Mention]:
        parts: list[Mention] = []
        if self._apply(dateline_breaks(self.text, parts)):
            move = self._rewrites[-1].forward
            parts = [Mention(*move(part.start, part.end), part.label) for part in parts]
        levels: dict[int, int] = {}
        for done, offset, level in self._headings:
            start, _ = _forward(self._rewrites[done:], offset, offset)
            levels.setdefault(start + self.text.startswith(BREAK, start), level)
        return sorted([*parts, *other_parts(self.text, levels, parts)])


def _forward(rewrites: list[Rewrite], start: int, end: int) -> Range:
    for rewrite in rewrites:
        start, end = rewrite.forward(start, end)
    return start, end
