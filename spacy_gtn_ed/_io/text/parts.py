"""Tell an article's headline, subheadings, datelines and bylines from its story."""

import re
from collections.abc import Iterator, Mapping

from ..._events import Mention
from .lines import BREAK, LONGEST_HEADING
from .rewriting import Edit
from .words import is_common

HEADLINE, SUBHEADING, DATELINE, BYLINE = "headline", "subheading", "dateline", "byline"

_LONGEST_SUBHEADING = 100  # Characters, unless markup says that it is one.
_OPENING = 30  # Paragraphs. Menus and captions may come before a dateline.

_MONTH = r"(?i:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[A-Za-z]{0,6}\.?"
_WEEKDAY = r"(?i:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)(?i:day)"
_DAY = rf"(?:{_WEEKDAY},? )?(?:{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {_MONTH})(?:,? \d{{4}})?"
_WORD = r"[A-ZÀ-Þ][^\W\d_]*(?:['.-][^\W\d_]+)*\.?"
_NAME = rf"{_WORD}(?:(?: (?:de|del|da|do|al|el|es|la|van|von|of|upon|bin))? {_WORD}){{0,3}}"
_AGENCIES = "AP|AFP|Reuters|CNN|UPI|PTI|IANS|ANI|dpa|DPA|Xinhua|Bloomberg|TASS|EFE|Kyodo|Yonhap"
_WRITERS = rf"(?:By|BY|Written by|Reporting by):? (?!{_WEEKDAY}|{_MONTH} \d){_WORD} {_NAME}"

_DATELINE = re.compile(
    r"(?:(?P<byline>By(?: [A-Z][a-z][\w'-]*| [A-Z]\.| and){2,8}) (?=[A-Z]{3}))?"
    rf"(?P<place>{_NAME}(?: ?/ ?{_NAME}){{0,3}})?"
    rf"(?P<region>(?:, ?(?!{_DAY}){_NAME}){{1,2}})?(?P<day>[,:]? {_DAY})?"
    rf"(?P<agency>:? ?\((?:\d*[A-Z][^():]{{1,38}}|dpa)\)| /PRNewswire/)?"
    rf"""(?P<mark> --? ?| ?- |(?<=[.)])-|: |(?<=\)) ?)(?=[A-Z\d"']|$)"""
)
_BYLINE = re.compile(
    rf"{_WRITERS}(?:(?:,| and| AND| &| \||,? for| in| --| /)? (?:the )?{_NAME}){{0,5}}"
    rf"|\((?:Additional r|R)eporting by [^()]*\)"
)
_DATE_ALONE = re.compile(rf"(?:(?i:Published|Posted|Updated)(?: on)?:? )?{_DAY}[\d\s:.,A-Z|apmt]*")
_KNOWN_AGENCY = re.compile(rf"\((?:{_AGENCIES})\)")
_ENDED = re.compile(r"[.!?:;,][\"')]*\Z")


def dateline_breaks(text: str, parts: list[Mention]) -> Iterator[Edit]:
    """Make a paragraph of each dateline that opens one, and add it to `parts`."""
    for start, paragraph in _paragraphs(text, _OPENING):
        if (found := _DATELINE.match(paragraph)) and (label := _kind(found)):
            if found["byline"]:
                parts.append(Mention(start, start + found.end("byline"), BYLINE))
                yield parts[-1].end, parts[-1].end + 1, BREAK
            first = found.end("byline") + 1 if found["byline"] else 0
            parts.append(Mention(start + first, start + len(found[0].rstrip()), label))
            if found.end() < len(paragraph):
                yield parts[-1].end, start + found.end(), BREAK


def _kind(found: re.Match[str]) -> str | None:
    """A speaker, a headline's topic or a sentence's subject may look like a dateline's place."""
    place, story, mark = found["place"] or "", found.string[found.end() :], found["mark"].strip()
    in_capitals = sum(map(str.isupper, place)) > max(2, 0.6 * len(place))
    if found["agency"]:
        is_sure = mark or _KNOWN_AGENCY.search(found["agency"]) or (in_capitals and story)
        is_name = place and not in_capitals and not found["region"] and not mark
        return DATELINE if is_sure and not (is_name and len(place.split()) > 2) else None
    is_story = len(story) > LONGEST_HEADING or (_ENDED.search(story[-4:]) if story else mark)
    if not place or not is_story or story.isupper():
        return None
    is_label = all(map(is_common, place.split())) and not (found["region"] or found["day"])
    if in_capitals:  # Such as "BREAKING:", or "TEN KILLED --", which holds an event.
        return SUBHEADING if is_label else DATELINE
    words = story.split(" ", 12)
    is_speaker = mark == ":" and (len(words) < 12 or not is_common(words[0]))
    return None if is_label or is_speaker or " -- " in story[:100] else DATELINE


def other_parts(text: str, levels: Mapping[int, int], known: list[Mention]) -> Iterator[Mention]:
    """`levels` has the headings that markup or a title gave, by their starts. 1 is the highest."""
    taken = {part.start for part in known}
    may_be_headline = 1 not in levels.values()
    first_title = min((start for start, level in levels.items() if level == 1), default=None)
    for number, (start, paragraph) in enumerate(_paragraphs(text)):
        end, label = start + len(paragraph), None
        if start in taken:
            may_be_headline = False
            continue
        if start in levels:
            label = HEADLINE if start == first_title or may_be_headline else SUBHEADING
        elif len(paragraph) > LONGEST_HEADING:
            pass
        elif _BYLINE.fullmatch(paragraph):
            label = BYLINE
        elif number < _OPENING and _DATE_ALONE.fullmatch(paragraph):
            label = DATELINE
        elif end < len(text) and may_be_headline and not _ends_a_sentence(paragraph):
            label = HEADLINE
        elif end < len(text) and len(paragraph) <= _LONGEST_SUBHEADING:
            label = None if _ENDED.search(paragraph[-4:]) else SUBHEADING
        may_be_headline = may_be_headline and label in (BYLINE, DATELINE)
        if label:
            yield Mention(start, end, label)


def _ends_a_sentence(paragraph: str) -> bool:
    """A headline may be a question, or end with an abbreviation such as "U.S."."""
    return bool(re.search(r"(?<!\.[A-Z])[.:][\"')]*\Z", paragraph[-6:]))


def _paragraphs(text: str, most: int = -1) -> Iterator[tuple[int, str]]:
    start = 0
    for paragraph in text.split(BREAK, most)[: most if most > 0 else None]:
        yield start, paragraph
        start += len(paragraph) + 1
