"""Settle the spacing: one space between words, and one line break between paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_high

from .rewriting import NEW_LINE, NEW_PARAGRAPH, NOTHING, SPACE, Edit, replacing
from .words import OPEN_WORDS, is_common

BREAK = "\n"
LONGEST_HEADING = 200  # Characters.

_NARROWEST_WRAP = 55  # Of prose that has no more than a few lines.
_SPACING = re.compile(r"[\s\0](?:[\s\0]+|(?<! )|(?<=\A.)|\Z)")
_BLANK_LINE = re.compile(
    rf"(?:\r?\r?\n|\r(?!\r?\n))[^\S\r\n{SPACE}{NEW_LINE}]*[\r\n]"
    rf"|{NEW_LINE}[^{NEW_LINE}]*{NEW_LINE}|{NEW_PARAGRAPH}"
)
_ENDED = re.compile(r"[.!?…][\"'”’)]*\Z")
_NEVER_NAMES = {"the", "a", "an", "he", "she", "it", "they", "at", "on", "in", "two", "three"}


def spacing(text: str, *, has_blocks: bool) -> Iterator[Edit]:
    """A single line break becomes NEW_LINE, which `end_paragraphs` then decides on."""

    def one_space(match: re.Match[str]) -> str:
        gap = match[0]
        if not gap.strip(NOTHING) or match.start() == 0 or match.end() == len(text):
            return ""
        if _BLANK_LINE.search(gap):
            # In a page's source a blank line means nothing, though blogs part paragraphs so.
            is_source = has_blocks and NEW_LINE not in gap and NEW_PARAGRAPH not in gap
            before = text[max(0, match.start() - 12) : match.start()]
            return " " if is_source and (text[match.end()].islower() or _is_open(before)) else BREAK
        is_new_line = NEW_LINE in gap or (not has_blocks and ("\n" in gap or "\r" in gap))
        return NEW_LINE if is_new_line else " "

    return replacing(_SPACING, one_space, text)


def end_paragraphs(text: str) -> str:
    """A heading's line ends a paragraph, and hard-wrapped prose joins. The offsets stay."""
    if NEW_LINE not in text:
        return text
    return BREAK.join("".join(_joined(block.split(NEW_LINE))) for block in text.split(BREAK))


def _joined(lines: list[str]) -> Iterator[str]:
    # Only wrapping starts a line in the middle of a sentence.
    is_wrapped = any(
        (line[:1].islower() and not _ENDED.search(above[-6:])) or _is_open(above)
        for above, line in pairwise(lines)
    )
    # Mending a broken word has made one line of two, so the longest may be too long.
    width = median_high(map(len, lines)) if is_wrapped else max(map(len, lines))
    starts_sentence = True
    for line, following in pairwise(lines):
        next_word, is_ended = following.partition(" ")[0], bool(_ENDED.search(line[-6:]))
        had_room = len(line) + 1 + len(next_word) <= width * (0.7 if is_wrapped else 1)
        if following[:1].islower() or _is_open(line):
            ends = False
        elif is_ended:
            ends = had_room
        else:
            # A story's first line is long, unlike the rest of a sentence after one <br>.
            is_short = had_room and (len(following) > _NARROWEST_WRAP / 1.5 or len(lines) > 2)
            is_sure = is_short or (not is_wrapped and _follows_a_heading(line, following))
            ends = starts_sentence and len(line) <= LONGEST_HEADING and is_sure
        starts_sentence = ends or is_ended
        yield line + (BREAK if ends else " ")
    yield lines[-1]


def _is_open(line: str) -> bool:
    return line.endswith((",", ";")) or line.rpartition(" ")[2] in OPEN_WORDS


def _follows_a_heading(line: str, following: str) -> bool:
    """Whether a capital is more likely to open a sentence than to go on with a name."""
    first, second, *others = [*following.split(" ", 5), ""]
    if first.isupper() and len(first) > 3:  # A dateline, unless all is in capitals.
        return not following.isupper()
    if first.lower() in _NEVER_NAMES:
        return first.istitle()
    if not (first.istitle() and second[:1].islower()):
        return False
    if len(line) + len(first) < _NARROWEST_WRAP:
        return is_common(first) or len(others) > 3
    return is_common(first) and line.rpartition(" ")[2].islower()
