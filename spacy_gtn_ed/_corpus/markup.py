"""Sentences with their triggers marked in line: `The river [burst|Flood] its banks.`"""

import re
from typing import NamedTuple

from .._errors import InputError
from .._events import EventMention, Events, overlapping
from .._io.bad_records import printable

MARK = re.compile(r"\[\s*([^\s\[\]|][^\[\]|]*?)\s*\|\s*([^\s\[\]|][^\[\]|]*?)\s*\]")
NOT_A_MARK = "a bracket or | is not part of a mark like [fired|Attack]"

_BROKEN = re.compile(r"\[[^\[\]]*\||\|[^\[\]]*\]|[({][^(){}|]*\S\|[^(){}]*[)}]")


class Sentence(NamedTuple):
    text: str
    events: Events


def read_sentence(line: str, where: str) -> Sentence:
    """Brackets and bars may stand in the text, unless they look like half a mark."""
    text, events, position = "", [], 0
    for mark in MARK.finditer(line):
        text += line[position : mark.start()]
        if _hides_a_space(line, mark.start()):
            text += " "
        words, label = mark.groups()
        end = len(text) + len(words)
        events.append(EventMention(len(text), end, label, quoted=words, where=where))
        text, position = text + words, mark.end()
    text += line[position:]
    if _BROKEN.search(text):
        raise InputError(printable(f"{where}: {NOT_A_MARK}."))
    return Sentence(text, events)


def _hides_a_space(line: str, bracket: int) -> bool:
    return bracket > 0 and not line[bracket - 1].isspace() and line[bracket + 1].isspace()


def as_markup(sentence: Sentence) -> str:
    """One line that reads back with the same triggers, less any that overlap a likelier one."""
    text, line, position = sentence.text.replace("|", "/"), "", 0
    for group in overlapping(sentence.events):
        event = max(group, key=lambda event: event.score or 0)
        words = re.sub(r"[\[\]]", "", text[event.start : event.end])
        line += f"{text[position : event.start]}[{words}|{event.label}]"
        position = event.end
    return " ".join((line + text[position:]).split()).lstrip("# ")
