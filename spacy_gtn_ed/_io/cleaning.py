"""Scraped text as a reader sees it, and the way back to the offsets of the text as given."""

import html
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from .._events import Range

BREAK = "\n"  # Between the paragraphs of a clean text. All its other whitespace is single spaces.

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav noscript ol option p pre
    section summary table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)
_SPACED = frozenset({"audio", "button", "iframe", "img", "input", "sup", "svg", "video"})
_OTHERS = """a abbr b bdi bdo big br cite code del dfn em font i ins kbd label mark nobr o:p picture
    q s samp script small span strike strong style sub time tt u var wbr"""
_KNOWN = "|".join(sorted({*_BLOCKS, *_SPACED, *_OTHERS.split()}))
# Soft hyphens, zero-width characters and marks of direction.
_INVISIBLE = r"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
_MARKUP = re.compile(
    rf"""
    (?=[<&\]]|[^\0-\x7f])  # Passes over most characters at once.
    (?: (?P<entity> &\#?\w{{1,31}}; | &nbsp )
      | (?-i: (?<=[a-z]) \xad \r?\n (?=[a-z]) )
      | {_INVISIBLE}+
      | <!-- (?:(?!<!--|-->).)*+ -->  |  <!\[CDATA\[  |  \]\]>  |  <(?:!doctype|\?xml) [^<>]* >
      | <(?P<code>script|style)[\s>] (?:(?!</?(?P=code)).)*+ </(?P=code)\s*>
      | < (?= /?(?P<tag>[a-z][\w:-]*+) )
        # Brackets hold a tag if it closes, has a known name, or gives an attribute a value.
        (?: /(?P=tag)\s*  |  (?P=tag)\s*/  |  (?:{_KNOWN}) (?:\s+\w+)? \s*/?
          | (?P=tag) \s+ (?: [\w:-]+\s*= | (?:[\w-]+\s+)++ [\w:-]+=(?=["']) )
            (?: [^<>"']++ | "[^"]*" | '[^']*' )*+
        ) >
    )
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_LAYERS = 3  # A feed escapes the HTML of its items, whose entities may spell invisible characters.
# What a tag leaves until the spacing is settled, so that its line does not look blank.
_NOTHING, _SPACE, _NEW_LINE, _NEW_PARAGRAPH = "\0", "\x1f", "\u2028", "\u2029"
_SPACING = re.compile(r"[\s\0](?:[\s\0]+|(?<! )|(?<=\A.)|\Z)")
_BLANK_LINE = re.compile(
    rf"(?>\r?\r?\n|\r)[^\S\r\n{_SPACE}{_NEW_LINE}]*[\r\n]|{_NEW_LINE}[^{_NEW_LINE}]*{_NEW_LINE}"
    rf"|{_NEW_PARAGRAPH}"
)


class Cleaned:
    """`text` has no markup, invisible characters or odd spacing."""

    def __init__(self, given: str) -> None:
        self.given = self.text = given
        self._rewrites: list[_Rewrite] = []
        for _ in range(_LAYERS):
            if not self._rewrite(_MARKUP, _without_markup):
                break
        self._rewrite(_SPACING, _one_space)

    @property
    def is_changed(self) -> bool:
        return bool(self._rewrites)

    def place(self, start: int, end: int) -> Range:
        """Where a stretch of `text` lies in `given`, without the markup on either side of it."""
        for rewrite in reversed(self._rewrites):
            start, end = _across(start, end, rewrite.new, rewrite.old)
        return start, end

    def find(self, start: int, end: int) -> Range:
        """Where a stretch of `given` lies in `text`."""
        for rewrite in self._rewrites:
            start, end = _across(start, end, rewrite.old, rewrite.new)
        return start, end

    def _rewrite(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> bool:
        rewrite = _Rewrite(replace)
        self.text = pattern.sub(rewrite, self.text)
        self._rewrites += [rewrite] * bool(rewrite)
        return bool(rewrite)


class _Rewrite:
    """Replaces matches, and keeps the starts and the ends of the changes in each text."""

    def __init__(self, replace: Callable[[re.Match[str]], str]) -> None:
        self._replace = replace
        self.old, self.new = ((array("q", [0]), array("q", [0])) for _ in range(2))

    def __bool__(self) -> bool:
        return len(self.new[0]) > 1

    def __call__(self, match: re.Match[str]) -> str:
        if (new := self._replace(match)) != match[0]:
            start = self.new[1][-1] + match.start() - self.old[1][-1]
            offsets = *match.span(), start, start + len(new)
            for edges, offset in zip((*self.old, *self.new), offsets, strict=True):
                edges.append(offset)
        return new


def _across(start: int, end: int, here: tuple[array, array], there: tuple[array, array]) -> Range:
    """Carry a stretch to the other text. A change that it touches is taken whole."""
    i = bisect_right(here[1], start)
    is_inside = i < len(here[0]) and here[0][i] <= start
    start = there[0][i] if is_inside else there[1][i - 1] + start - here[1][i - 1]
    j = max(bisect_left(here[0], end) - 1, 0)
    return start, max(start, there[1][j] + max(end - here[1][j], 0))


def _without_markup(match: re.Match[str]) -> str:
    if entity := match["entity"]:
        character = html.unescape(entity)
        return character if len(character) == 1 else entity
    name = (match["tag"] or "").lower()
    if name in _BLOCKS:
        return _NEW_PARAGRAPH
    if name == "br":
        return _NEW_LINE
    if name in _SPACED and match[0][1] != "/":  # A footnote's number is no part of its word.
        return _SPACE
    return _NOTHING if match[0].endswith(">") else ""


def _one_space(match: re.Match[str]) -> str:
    if not match[0].strip(_NOTHING) or match.start() == 0 or match.end() == len(match.string):
        return ""
    return BREAK if _BLANK_LINE.search(match[0]) else " "
