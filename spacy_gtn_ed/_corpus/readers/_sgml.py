"""The text of an ACE source file, with a map to it from the offsets that the annotation uses.

The offsets count every character outside a tag, with escapes as they are written. An XML or HTML
parser cannot reproduce that, and the files are not well formed in any case.
"""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from ..._events import EventMention, Range
from ..record import NOWHERE, Segment

_TAG = re.compile(r"<(/?)(\w*)[^>]*>")
_ESCAPE = re.compile(r"&(amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-f]{1,6});", re.IGNORECASE)
_PIECE = re.compile(rf"{_ESCAPE.pattern}|[^\s&]+|&", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_ESCAPES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_PARAGRAPH = "\n\n"


class CleanText:
    """Lines are unwrapped, and each tag or blank line starts a new paragraph."""

    def __init__(self, source: str, triggers: list[EventMention]) -> None:
        self.segments: list[Segment] = []
        self.notes: list[str] = []
        self._pieces: list[str] = []
        self._length = 0
        self._clean: list[Range] = []  # Where each piece lies in the clean text,
        self._starts: list[int] = []  # and where in the source.
        self._ends: list[int] = []
        self._counted = 0
        anchors = sorted(trigger.start for trigger in triggers)
        for stretch, is_body in _stretches(source):
            start, self._counted = self._counted, self._counted + len(stretch)
            # Events were not annotated in the header, so it must not pass for text that has none.
            # A field that does hold a trigger was annotated after all.
            if is_body or bisect_left(anchors, start) < bisect_left(anchors, self._counted):
                self._add(stretch, start)
                if not is_body:
                    self.notes.append("header fields kept, since they hold a trigger")
        self.text = "".join(self._pieces)

    def _add(self, stretch: str, offset: int) -> None:
        previous = None
        for match in _PIECE.finditer(stretch):
            if previous is None or _BLANK_LINE.search(stretch, previous, match.start()):
                self._append(_PARAGRAPH if self._length else "")
                self.segments.append(Segment(self._length, one_sentence=False))
            elif previous < match.start():
                self._append(" ")
            previous = match.end()
            piece = _character(match) if match[1] else match[0]
            self._starts.append(offset + match.start())
            self._ends.append(offset + match.end())
            self._clean.append((self._length, self._length + len(piece)))
            self._append(piece)

    def _append(self, piece: str) -> None:
        self._pieces.append(piece)
        self._length += len(piece)

    def locate(self, start: int, end: int) -> Range:
        """Map a range of the source, with an exclusive end, to the clean text."""
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end) - 1
        if first > last or not 0 <= start < end <= self._counted:
            return NOWHERE
        (low, first_end), (last_start, high) = self._clean[first], self._clean[last]
        # An escape is longer than its character, and a range that cuts one covers it.
        return (
            min(low + max(start - self._starts[first], 0), first_end - 1),
            min(last_start + end - self._starts[last], high),
        )

    def is_left_out(self, start: int, end: int) -> bool:
        return 0 <= start < end <= self._counted and self.locate(start, end) == NOWHERE


def _stretches(source: str) -> Iterator[tuple[str, bool]]:
    """Yield what lies between tags, and whether it is running text rather than a header."""
    has_text_tag = any(tag[2].upper() == "TEXT" for tag in _TAG.finditer(source))
    is_open = {"TEXT": not has_text_tag, "POSTDATE": False}
    position, pieces = 0, []
    for tag in _TAG.finditer(source):
        pieces.append(source[position : tag.start()])
        position = tag.end()
        if (name := tag[2].upper()) != "ANNOTATION":  # That one strays into sentences.
            yield "".join(pieces), is_open["TEXT"] and not is_open["POSTDATE"]
            pieces, is_open[name] = [], not tag[1]


def unescape(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    if (name := escape[1].casefold()) in _ESCAPES:
        return _ESCAPES[name]
    code = int(name[2:], 16) if name.startswith("#x") else int(name[1:])
    return chr(code) if code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"
