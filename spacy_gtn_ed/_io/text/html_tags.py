"""Take out what a browser does not show, and leave the breaks that it does."""

import re
from collections import Counter
from html.parser import HTMLParser
from typing import NamedTuple

from .rewriting import NEW_LINE, NEW_PARAGRAPH, NOTHING, SPACE, Edit


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BLOCKS = _names(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol option p pre section
    summary table tbody td tfoot th thead title tr ul"""
)
_UNSEEN = _names("audio canvas datalist iframe noscript script style svg template video")
_EMPTY = _names("area base br col embed hr img input link meta source track wbr")
_STYLING = _names("b bdi bdo big del em font i ins mark nobr o:p s small strike strong sub sup u")
_KNOWN = _BLOCKS | _UNSEEN | _EMPTY | _STYLING | _names("a abbr button cite code label q span time")
_SCOPES = _BLOCKS | _UNSEEN
_ENDED_BY_THE_NEXT = _names("dd dt li option p td th tr")

# Prose may hold "a<b and c>d", "<ACME>" or a word about <script>, but none of these.
_SURELY_HTML = re.compile(
    rf"""\A\s*<(?:[!?]|script|style)  |  <!--[^<>]{{0,1000}}--  |  </[a-z][\w:-]*\s*>
    | <[a-z][\w:-]*\s*/>
    | <[a-z][\w:-]*\s[^<>]{{0,1000}}?=\s*["']
    | <(?!script|style)(?:{"|".join(sorted(_KNOWN))})(?:>|(?<=\w\w)\s[^<>]{{0,1000}}>)
    | (?<!\w)<[abp]\s[^<>=]{{0,200}}[-=][^<>]{{0,1000}}>""",
    re.VERBOSE | re.IGNORECASE,
)
_OPEN_TAG = re.compile(r"<(?:[!/]|[\w:-]*\s*\Z|[\w:-]+\s[^<>=]{0,100}=)")  # Unlike "x <y and more".
_HIDING_CLASSES = _names("sr-only visually-hidden visuallyhidden screen-reader-text")
_HEADLINE = re.compile(r"<h1[^<>]*>(?:\s|<(?!/h1)[^<>]*>){0,50}[^\s<]", re.IGNORECASE)  # No logo.
_FOOTNOTE = re.compile(r"\s*[\[(]?(?:\d{1,3}(?:[,–-]\s?\d{1,3})*|[*†‡]+)[])]?\s*")
_POWER = re.compile(r"(?:\d|\b[ck]?m|\bft)\Z")


class Markup(NamedTuple):
    edits: list[Edit]
    headings: list[tuple[int, int]]  # Where each one's tag starts, and its level.
    has_blocks: bool  # If so, a line break in the source means nothing.


def read_html(text: str, *, is_escaped: bool) -> Markup:
    """`is_escaped` text was entities before, where an open <script> may be a word about one."""
    if "<" not in text or not _SURELY_HTML.search(text):
        return Markup([], [], False)
    reader = _Reader(text)
    reader.feed(text)  # `close` would take time that grows with the square of a broken page.
    reader.finish(is_escaped)
    return Markup(reader.edits, reader.headings, reader.has_blocks)


class _Reader(HTMLParser):
    """The parser says where each piece starts, so a piece's edit waits for the next one."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.edits: list[Edit] = []
        self.headings: list[tuple[int, int]] = []
        self.has_blocks = False
        self._text, self._has_h1 = text, bool(_HEADLINE.search(text))
        self._ever_closed = {name.lower() for name in re.findall(r"</(\w+)\s*>", text)}
        self._lines = [0, *(found.end() for found in re.finditer("\n", text))]
        self._waiting: tuple[int, str] | None = None
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()
        self._hidden_from: int | None = None  # A depth in `_open`.
        self._since_text: list[str] = []  # Tags. A closing one has its slash.
        self._last_text = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        is_bare = not attrs and tag not in _KNOWN and "-" not in tag and ":" not in tag
        if not re.fullmatch(r"[\w:-]+", tag) or (is_bare and tag not in self._ever_closed):
            self.handle_data(self.get_starttag_text() or "")  # Such as <ann@example.org>.
            return
        if tag in _BLOCKS:
            block = next((name for name in self._open[:-10:-1] if name in _SCOPES), "")
            if block in _ENDED_BY_THE_NEXT & {tag, "p"}:
                self._close(block)
        start = self._piece(self._left_by(tag))
        self._since_text.append(tag)
        if self._hidden_from is None and re.fullmatch(r"h[1-6]", tag):
            self.headings.append((start, int(tag[1])))
        if tag in _EMPTY:
            return
        if self._hidden_from is None and self._hides(tag, dict(attrs)):
            self._hidden_from = len(self._open)
        self._open.append(tag)
        self._counts[tag] += 1

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._piece(self._left_by(tag))

    def handle_endtag(self, tag: str) -> None:
        self._close(tag)
        self._piece(self._left_by(tag))
        self._since_text.append(f"/{tag}")

    def handle_data(self, data: str) -> None:
        is_raised = self._counts["sup"] and _FOOTNOTE.fullmatch(data)
        if self._hidden_from is not None or (is_raised and not _POWER.search(self._last_text)):
            self._piece(NOTHING)
            return
        self._piece(None)
        if gap := (SPACE if is_raised else self._gap_before(data)):
            start, end, left = self.edits.pop()
            self.edits.append((start, end, left + gap))
        self._last_text, self._since_text = data[-4:], []

    def handle_comment(self, data: str) -> None:
        self._piece(NOTHING)

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A browser reads "<![" as a comment. Older Pythons raise an error on most."""
        return self.parse_bogus_comment(i)

    def finish(self, is_escaped: bool) -> None:
        """What is left unread is text, unless the page was cut off in a tag, comment or script."""
        start = self._piece(None)
        is_cut = self._hidden_from is not None or _OPEN_TAG.match(self._text, start)
        if is_cut and not is_escaped:
            self.edits.append((start, len(self._text), NOTHING))

    def _piece(self, left: str | None) -> int:
        """Start a piece that leaves this, or with None stays. Return its offset."""
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        if self._waiting:
            self.edits.append((self._waiting[0], start, self._waiting[1]))
        self._waiting = None if left is None else (start, left)
        return start

    def _left_by(self, tag: str) -> str:
        if self._hidden_from is not None:
            return NOTHING
        if tag in _BLOCKS:
            self.has_blocks = True
            return NEW_PARAGRAPH
        if tag == "br":
            return NEW_LINE
        return SPACE if tag in ("img", "input", "button", "svg", "video", "iframe") else NOTHING

    def _hides(self, tag: str, attrs: dict[str, str | None]) -> bool:
        """A page's title would repeat its headline. A script shows a hidden body later."""
        if tag in ("html", "body"):
            return False
        if tag in _UNSEEN:
            return tag in ("script", "style") or tag in self._ever_closed
        if (tag == "title" and self._has_h1) or (tag == "dialog" and "open" not in attrs):
            return True
        classes, style = attrs.get("class") or "", (attrs.get("style") or "").replace(" ", "")
        if _HIDING_CLASSES.intersection(classes.split()) and "not-sr-only" not in classes:
            return True
        return "hidden" in attrs or "display:none" in style or "visibility:hidden" in style

    def _close(self, tag: str) -> None:
        """Close its element, and any that were left open inside it."""
        while self._counts[tag]:
            self._counts[closed := self._open.pop()] -= 1
            if closed == tag:
                break
        if self._hidden_from is not None and len(self._open) <= self._hidden_from:
            self._hidden_from = None

    def _gap_before(self, data: str) -> str:
        """Style sheets set links and labels apart. A word may also be split over two spans."""
        tags = [tag for tag in self._since_text if tag.lstrip("/") not in _STYLING]
        before = self._last_text
        if len(tags) < 2 or tags[0][0] != "/" or not (data[0].isalnum() and before[-1:].isalnum()):
            return ""
        if data[0].isupper() and (before[-3:].islower() or before[-1].isdigit()):
            return NEW_PARAGRAPH  # Not after the "Mc" of a name.
        return SPACE if {*tags} - {"span", "/span"} else ""
