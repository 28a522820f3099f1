"""The text of Wikinews articles, from the two public collections that hold them."""

import csv
import html
import re
from collections.abc import Iterator
from pathlib import Path

_HEADER = re.compile(r'filename:<doc id="\d+" url="([^"]+)" title="(.*)"><paragraph.*:SNT_LIST')
_OPENING = {"-LRB-": "(", "-LSB-": "[", "-LCB-": "{", "``": '"', "`": "'"}
_CLOSING = {"-RRB-": ")", "-RSB-": "]", "-RCB-": "}", "''": '"'}
_JOINS_LEFT = re.compile(r"[,.:;!?%']|\.\.\.|n't|'(s|re|ve|m|ll|d)", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[A-Z]{0,3}\$|[£€#]")


def read_texts(folder: Path) -> dict[str, str]:
    """Return each article's text by its address: the headline, a blank line and the body."""
    return {url: text for url, text, _ in _articles(folder)}


def read_days(folder: Path) -> dict[str, str]:
    """Return each article's day of publication, as the collection spells it."""
    return {url: day for url, _, day in _articles(folder)}


def _articles(folder: Path) -> list[tuple[str, str, str]]:
    return [*_recent(folder / "wikinews-2019-20"), *_older(folder / "wikinews-tdg")]


def _recent(folder: Path) -> Iterator[tuple[str, str, str]]:
    csv.field_size_limit(10**7)
    for path in sorted(folder.glob("wikinews_*.csv")):
        with path.open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                yield row["url"], f"{row['title']}\n\n{row['text']}", row["date"]


def _older(folder: Path) -> Iterator[tuple[str, str, str]]:
    """These are Treebank tokens, with the date and then one sentence on each line."""
    for path in sorted(folder.glob("*.txt")):
        lines = iter(path.read_text("utf-8-sig").split("\n"))
        for line in lines:
            if header := _HEADER.fullmatch(line):
                day, *sentences = iter(lines.__next__, "EDGE_LIST")
                body = " ".join(filter(None, map(as_typed, sentences)))
                yield header[1], f"{html.unescape(header[2])}\n\n{body}", day


def as_typed(tokens: str) -> str:
    text, joined = "", True
    for token in tokens.split():
        if token.lower() != "<br>":
            joined |= token in _CLOSING or bool(_JOINS_LEFT.fullmatch(token))
            text += ("" if joined else " ") + (_OPENING | _CLOSING).get(token, token)
            joined = token in _OPENING or bool(_JOINS_RIGHT.fullmatch(token))
    return text
