"""Check a mention's offsets against the text that the file quotes, and repair known miscounts."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, product

from .._events import M, Mention, Range
from .fitting import Fit, fit
from .record import Record
from .report import Report, describe

MAX_MENTION_CHARACTERS = 1_000
_WIDE_CHARACTER = re.compile("[\U00010000-\U0010ffff]")  # Two units in UTF-16, as most emoji are.

_MISFIT = "its offsets do not fit the text: they cut through words"
_CRLF_AS_ONE = "CRLF counted as one character"
_LINE_ENDS = {
    _CRLF_AS_ONE: r"(?P<uncounted>\r(?=\n))",
    "line ends counted as two characters": r"(?<!\r)\n",
}


class Counting:
    """One way in which a tool may have counted a text. Turns its offsets into code points."""

    def __init__(self, text: str, *, utf16: bool = False, line_ends: str = "", shift: int = 0):
        causes, patterns = [], []
        if utf16:
            causes.append("UTF-16 units")
            patterns.append(_WIDE_CHARACTER.pattern)
        if line_ends:
            causes.append(line_ends)
            patterns.append(_LINE_ENDS[line_ends])
        if shift:
            causes.append(f"moved by {shift:+}")
        self.name = ", ".join(causes)
        self._shift = shift
        # After the tool's offset `_marks[i]`, the text's own offsets are `_gaps[i + 1]` higher.
        self._marks: list[int] = []
        self._gaps = [0]
        if patterns:
            for match in re.finditer("|".join(patterns), text):
                uncounted = match.lastgroup == "uncounted"
                self._marks.append(match.start() - self._gaps[-1] + (0 if uncounted else 1))
                self._gaps.append(self._gaps[-1] + (1 if uncounted else -1))

    def __call__(self, mention: Mention) -> list[Range]:
        return [(self._move(start), self._move(end)) for start, end in mention.pieces]

    def _move(self, offset: int) -> int:
        offset += self._shift
        return offset + self._gaps[bisect_left(self._marks, offset)]


def confirms(text: str, pieces: list[Range], quoted: str | None) -> bool:
    """Spacing is ignored, as tools rewrite line breaks and put spaces between tokens."""
    if quoted is None or not _inside(text, pieces) or _too_long(pieces):
        return False
    found = "".join(text[start:end] for start, end in pieces)
    return len({unicodedata.normalize("NFC", "".join(s.split())) for s in (found, quoted)}) == 1


def choose_countings(records: list[Record], *, utf16: bool = False) -> Iterator[Counting]:
    """Settle how each record's offsets were counted, where no quoted text can tell.

    Scripts write a tool's format too, and count code points. So the counting that fits the whole
    input best is taken, and of equals the tool's own, unless it misses a record's words.
    """
    ways = list(product((True,) if utf16 else (False, True), ("", _CRLF_AS_ONE)))

    def fits(record: Record, units: bool, ends: str) -> list[Fit]:
        way = Counting(record.text, utf16=units, line_ends=ends)
        found = (way(m)[0] for m in record.mentions if m.quoted is None)
        return [fit(record.text, piece) for piece in found if not _too_long([piece])]

    table = [
        {way: fits(record, *way) for way in ways}
        if record.counted_elsewhere
        and ("\r\n" in record.text or _WIDE_CHARACTER.search(record.text))
        else {}
        for record in records
    ]
    overall = {way: sum(sum(row[way]) for row in table if row) for way in ways}
    for record, row in zip(records, table, strict=True):
        units, ends = False, ""
        if row:
            usual_first = ways[::-1] if record.counted_by_browser else ways
            units, ends = max(usual_first, key=lambda w: (-row[w].count(Fit.NONE), overall[w]))
        units = units and bool(_WIDE_CHARACTER.search(record.text))  # Name only what had an effect.
        yield Counting(record.text, utf16=units, line_ends=ends if "\r\n" in record.text else "")


def check_offsets(record: Record, report: Report, stated: Counting) -> bool:
    """Leave each mention with one verified range, or drop it. Tell whether the record is usable."""
    text = record.text
    countings = [stated]
    quoted = [m for m in record.mentions if m.quoted is not None]
    if not all(confirms(text, stated(m), m.quoted) for m in quoted):
        # A wrong counting can land on a repeat of the word, so the one that explains the most
        # mentions in the document is tried first.
        countings += _other_countings(record)
        countings.sort(key=lambda way: -sum(confirms(text, way(m), m.quoted) for m in quoted))

    def locate(mention: Mention) -> tuple[list[Range], str]:
        """Return the pieces and the repair that found them, or no pieces and the reason."""
        if not mention.label.strip():
            return [], "it has no type"
        way = next((w for w in countings if confirms(text, w(mention), mention.quoted)), None)
        pieces = (way or stated)(mention)
        if not _inside(text, pieces):
            return [], "its offsets are empty or outside the text"
        if _too_long(pieces):
            return [], f"it is longer than {MAX_MENTION_CHARACTERS:,} characters"
        if way is None and mention.quoted is not None:
            return [], "the text at its offsets differs"
        if not any(text[start:end].strip() for start, end in pieces):
            return [], "it is only whitespace"
        if way is None and record.counted_elsewhere and fit(text, pieces[0]) is Fit.NONE:
            return [], _MISFIT
        how = "repaired, as the quoted text confirms" if way else "recounted"
        moved = tuple(pieces) != mention.pieces
        return sorted(pieces), f"offsets {how}: {(way or stated).name}" if moved else ""

    def placed(mentions: Iterable[Mention], counts: Counter[str]) -> Iterator[Mention]:
        for mention in mentions:
            pieces, cause = locate(mention)
            if pieces:
                yield _covering(mention, pieces, text)
            else:
                counts[f"dropped: {cause}"] += 1
                if counts is report.arguments:
                    report.misplaced.append(describe(record, mention, cause))

    triggers = []
    for mention in record.triggers:
        pieces, cause = locate(mention)
        if not pieces:
            report.drop(record, mention, cause)
            continue
        if cause:
            report.repaired[cause] += 1
        if any(text[left[1] : right[0]].strip() for left, right in pairwise(pieces)):
            report.repaired["in separate pieces: kept from the first to the last"] += 1
        if mention.arguments:
            mention = replace(mention, arguments=tuple(placed(mention.arguments, report.arguments)))
        triggers.append(_covering(mention, pieces, text))
    # The few that pass among many that fail do so by chance, and the rest would teach "no event".
    if record.counted_elsewhere and 2 * len(triggers) < len(record.triggers):
        for mention in triggers:
            report.drop(record, mention, "most offsets of its document do not fit the text")
        record.triggers = []
        return False
    record.triggers = triggers

    if record.entities is not None:
        report.entities["left out: in a header"] += record.header_entities
        record.entities = list(placed(record.entities, report.entities))
    return True


def _other_countings(record: Record) -> Iterator[Counting]:
    ways = [(False, "")]
    if record.counted_elsewhere:
        ways = list(product((False, True), ("", *_LINE_ENDS)))
    for shift, (utf16, ends) in product((0, *record.shifts), ways):
        yield Counting(record.text, utf16=utf16, line_ends=ends, shift=shift)


def _inside(text: str, pieces: list[Range]) -> bool:
    return all(0 <= start < end <= len(text) for start, end in pieces)


def _too_long(pieces: list[Range]) -> bool:
    return max(end for _, end in pieces) - min(pieces)[0] > MAX_MENTION_CHARACTERS


def _covering(mention: M, pieces: list[Range], text: str) -> M:
    start = pieces[0][0]
    found = text[start : max(end for _, end in pieces)]
    start += len(found) - len(found.lstrip())
    end, label = start + len(found.strip()), mention.label.strip()
    return replace(mention, start=start, end=end, label=label, parts=())
