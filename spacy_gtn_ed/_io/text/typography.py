"""One plain form for each mark, since the parser and the models learned from such text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .lines import BREAK
from .repairs import characters
from .rewriting import Edit, Rewrite, replacing

_PLAIN = {
    **dict.fromkeys("‘’‚‛′ʼʻ´‹›", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―", "--"),
    "…": "...",
}
_TABLE = str.maketrans(_PLAIN)  # type: ignore[arg-type]
_EMOJI = (
    "[\U0001f000-\U0001faff\U000e0020-\U000e007f\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf"
    "\u2b00-\u2bff\u20e3\ufe0e\ufe0f‼⁉©®™]"
)
_EMOJIS = re.compile(rf"{_EMOJI}(?: ?{_EMOJI})*")
_MARKS = re.compile(
    rf"""(?=[-`']|[^\0-\x7f])  # Passes over most characters at once.
    (?: (?P<dash> (?:-?[—―]|--)[-—―]* | (?<=[ ])[-‒–−](?=[ ]) )
      | (?P<quote> `` | '' | «[ ] | (?<=[ ])» )
      | (?P<apostrophe> (?<=[a-zA-Z])[`\ufffd](?=(?:t|s|d|m|re|ve|ll)\b) )
      | [{"".join(_PLAIN)}]
    )""",
    re.VERBOSE,
)
_GAPS = re.compile(r"\s(?:\s+|(?<=\A.)|\Z)", re.DOTALL)
# News APIs cut a text in the middle of a word, a name or a date, and say how much is missing.
_CUT = re.compile(r"(?:(?P<in_word>(?:…|\.\.\.) ?\[\+?\d+ chars])|\[(?:…|\.\.\.)])\Z")
_UNFINISHED = re.compile(r"(?: [A-Z\d][^\s.!?]*){0,2}(?: \S*)?\Z")


@lru_cache(4096)
def plain_token(text: str) -> str:
    """As far as a token can be made plain by itself."""
    return (
        text if text.isascii() else Rewrite(text, characters(text)).text.translate(_TABLE) or text
    )


def marks(text: str) -> Iterator[Edit]:
    return replacing(_MARKS, _mark, text)


def _mark(match: re.Match[str]) -> str:
    if match["dash"]:
        before, after = _neighbours(match)
        return f"{' ' if before.strip() else ''}--{' ' if after.strip() else ''}"
    return '"' if match["quote"] else "'" if match["apostrophe"] else _PLAIN[match[0]]


def emojis(text: str) -> Iterator[Edit]:
    """They go with the space before them, and one between two words leaves a space."""
    for match in () if text.isascii() else _EMOJIS.finditer(text):
        before, after = _neighbours(match)
        is_before_word = after.isalnum() or after in tuple('"“‘(#@')
        start = match.start() - (before == " " and not is_before_word)
        yield start, match.end(), " " if is_before_word and before not in tuple('"“‘(') else ""


def gaps(text: str) -> Iterator[Edit]:
    """Close up the spacing where something was taken out."""

    def closed(match: re.Match[str]) -> str:
        if match.start() == 0 or match.end() == len(text):
            return ""
        return BREAK if BREAK in match[0] else " "

    return replacing(_GAPS, closed, text)


def cut_off(text: str) -> list[Edit]:
    """The end of a text that was cut short, from the last word or name that may not be whole."""
    if not (mark := _CUT.search(text, max(0, len(text) - 40))):
        return []
    start = mark.start()
    if mark["in_word"] and (rest := _UNFINISHED.search(text, max(0, start - 60), start)):
        is_title = " ".join(text[max(0, rest.start() - 60) : rest.start()].split()[-3:]).istitle()
        start = max(rest.start(), text.rfind(" ", 0, start)) if is_title else rest.start()
    return [(start, len(text), "")]


def _neighbours(match: re.Match[str]) -> tuple[str, str]:
    text = match.string
    return text[max(0, match.start() - 1) : match.start()], text[match.end() : match.end() + 1]
