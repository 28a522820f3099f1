"""The labelled sentences of MEANTIME: business news, with events and times marked by people."""

import zlib
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from dateutil import parser

from scripts.wikinews import as_typed

FILE = Path("meantime", "meantime_newsreader_english_oct15.zip")


class Mark(NamedTuple):
    start: int
    end: int
    labels: dict[str, str]  # As MEANTIME names them.


class Sentence(NamedTuple):
    text: str
    part: str  # "dev" or "test", by the article's number.
    published: date
    events: list[Mark]
    times: list[tuple[Mark, Mark | None]]  # Each with the nearest event that is linked to it.
    article: str


def read(path: Path) -> list[Sentence]:
    with ZipFile(path) as archive:
        names = sorted(n for n in archive.namelist() if "/intra-doc" in n and n.endswith(".xml"))
        return [s for name in names for s in _sentences(ElementTree.fromstring(archive.read(name)))]


def status_of(event: Mark) -> str:
    """MEANTIME's separate labels as one status."""
    generic = event.labels.get("special_cases") == "GEN"
    return next((name for name, holds in traits(event).items() if holds), None) or (
        "generic" if generic else "actual"
    )


def traits(event: Mark) -> dict[str, bool]:
    return {
        "negated": event.labels.get("polarity") == "NEG",
        "uncertain": event.labels.get("certainty") in ("POSSIBLE", "PROBABLE"),
        "future": event.labels.get("time") == "FUTURE",
    }


def _sentences(article: ElementTree.Element) -> Iterator[Sentence]:
    name = article.attrib["doc_id"]
    part = ("dev", "test")[zlib.crc32(name.encode()) % 2]
    dateline = " ".join(token.text or "" for token in article.iterfind("token[@sentence='1']"))
    published = parser.parse(dateline).date()
    links = {frozenset(end.get("m_id") for end in link) for link in article.iter("TLINK")}
    for number in (0, 2, 3, 4, 5):
        words, offsets = [], {}
        for token in article.iterfind(f"token[@sentence='{number}']"):
            words.append(word := token.text or "")
            end = len(as_typed(" ".join(words)))
            offsets[token.get("t_id")] = end - len(as_typed(word)), end
        events, times = (_marks(article, tag, offsets) for tag in ("EVENT_MENTION", "TIMEX3"))
        linked = []
        for time in times:
            near = [
                e for e in events if frozenset((e.labels["m_id"], time.labels["m_id"])) in links
            ]
            linked.append((time, min(near, key=lambda e: abs(e.start - time.start), default=None)))
        if words:
            yield Sentence(as_typed(" ".join(words)), part, published, events, linked, name)


def _marks(article: ElementTree.Element, tag: str, offsets: dict) -> list[Mark]:
    marks = []
    for element in article.iter(tag):
        if len(element) and element[0].get("t_id") in offsets:
            found = [offsets[a.get("t_id")] for a in element if a.get("t_id") in offsets]
            marks.append(Mark(min(found)[0], max(found)[1], element.attrib))
    return marks
