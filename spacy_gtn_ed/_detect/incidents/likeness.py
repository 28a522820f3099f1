"""How much speaks for, and against, two articles telling of one incident."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple
from zlib import crc32

from ..._io.text.words import is_common
from .reports import ArticleReport
from .wording import KEPT_WORDS, WORD, heaviest, telling_words

HARM = ("Life:Die", "Life:Injure", "Disaster:Damage")
CAUSES = ("Conflict:Attack", "Disaster:Accident", "Disaster:Natural")
THRESHOLD = 0.35  # Of support less doubt. The settings were chosen with benchmarks/joining.py.

_GAPS = [(1, 0), (3, 0.05), (10, 0.25), (60, 0.3), (math.inf, 0.45)]  # Days, and their doubt.
_WEEKDAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_FULL_NAME = re.compile(r"[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*)* ([A-Z][\w'’-]+)")


class Clues(NamedTuple):
    """A store saves these as a list, in this order."""

    article: str
    is_story: bool  # Whether the article's wording is about it.
    kind: str  # Only incidents of one kind are compared.
    is_natural: bool | None
    date: str | None
    day: int | None  # That of the incident, or else that of the article.
    weekday: str | None
    town: str | None
    point: tuple[float, float] | None
    region: str | None
    country: str | None
    victims: list[str]  # Surnames.
    doers: list[str]
    toll: int
    words: dict[str, int]


def clues_of(article: ArticleReport) -> Iterator[Clues]:
    kinds = [
        f"{'harm' if i.label in HARM + CAUSES else i.label} {i.status} {i.is_aggregate}"
        for i in article.incidents
    ]
    taken = {kind for kind, i in zip(kinds, article.incidents, strict=True) if i.is_main}
    for kind, incident in zip(kinds, article.incidents, strict=True):
        # The article's wording is that of its main story, and of the harm that lies behind it.
        is_story = incident.is_main or (kind.startswith("harm") and kind not in taken)
        taken.add(kind)
        quotes = dict.fromkeys([incident.quote, *(e.quote for e in incident.evidence.values())])
        own = telling_words(" ".join(quotes))
        more, less = (article.words, own) if is_story else (own, article.words)
        words = {word: more.get(word, 0) + 0.4 * less.get(word, 0) for word in more | less}
        at, weekday = incident.location, _WEEKDAY.search(incident.quote)
        day = incident.date if len(incident.date or "") == 10 else article.published
        yield Clues(
            article.version,
            is_story,
            kind,
            incident.label == "Disaster:Natural" if incident.label in CAUSES else None,
            incident.date,
            date.fromisoformat(day[:10]).toordinal() if day else None,
            weekday[0] if weekday else None,
            incident.place,
            (at.latitude, at.longitude) if at and at.precision == "town" else None,
            at.region if at else None,
            at.country if at else None,
            surnames(incident.patient),
            surnames(incident.agent + incident.suspect),
            (incident.killed or 0) + (incident.injured or 0),
            heaviest(words),
        )


def surnames(phrases: Iterable[str]) -> list[str]:
    """Those of full names. One word, or a common one at the end, may be a people or a place."""
    found = (name for phrase in phrases for name in _FULL_NAME.findall(phrase))
    return sorted({name.lower() for name in found if len(name) > 3 and not is_common(name)})


def keys_of(clues: Clues) -> list[int]:
    """Two reports are worth comparing only if they share some of these."""
    keys = {*list(clues.words)[:10], *(clues.victims + clues.doers)[:3]}
    keys |= {f"in {place}" for place in (clues.town, clues.region or clues.country) if place}
    return sorted({crc32(f"{clues.kind} {key}".encode()) for key in keys})


def support(a: Clues, b: Clues) -> float:
    wording = sum([a.words[word] * b.words[word] for word in a.words.keys() & b.words.keys()])
    is_named = _names_one(a, a.victims + a.doers, b, b.victims + b.doers)
    return wording / 100**2 + 0.15 * (_is_one_town(a, b) + is_named + (a.toll == b.toll > 2))


def doubt(a: Clues, b: Clues) -> float:
    """Cells that clash forbid a join, unless the same names make that likelier a misreading."""
    gap = abs(a.day - b.day) if a.day and b.day else None
    if a.date and b.date and not (a.date.startswith(b.date) or b.date.startswith(a.date)):
        is_overnight = gap == 1 and a.toll == b.toll > 1
        clashes, unsure = int(not is_overnight), 0.05 if gap == 1 else 0.4
    elif gap is None:
        low, high = sorted((a.toll, b.toll))  # Large incidents are rarer, and their tolls rise.
        unsure = 0.3 if low < high < 10 else 0.1 if low >= 5 and high >= 10 else 0.2
        unsure -= 0.025 * min(_shared_names(a, b), 4)
        clashes = int(_clash(a, a.weekday, b, b.weekday))
    else:
        clashes, unsure = 0, next(cost for days, cost in _GAPS if gap <= days)
    if _clash(a, " ".join(a.victims), b, " ".join(b.victims)):
        clashes += max(a.toll, b.toll) < 2
        unsure += 0.1
    is_unlike = {a.is_natural, b.is_natural} == {True, False}
    places = [(a.town, b.town), (a.region, b.region), (a.country, b.country)]
    if not _is_one_town(a, b) and (differing := [(x, y) for x, y in places if x and y and x != y]):
        unsure += 0.05
        is_unlike |= _clash(a, differing[0][0], b, differing[0][1])
    is_shared = a.toll == b.toll and _names_one(a, a.doers, b, b.doers)
    if not (clashes or is_unlike) or is_shared or _names_one(a, a.victims, b, b.victims):
        return unsure
    is_unlike |= min(len(a.words), len(b.words)) < KEPT_WORDS  # Brief ones follow a formula.
    return math.inf if is_unlike or clashes > 1 or _shared_names(a, b) < 3 else unsure + 0.2


def filled(a: Clues, b: Clues) -> Clues:
    """What two know together. Where they differ, the first counts."""
    cells: list[Any] = [own or other or own for own, other in zip(a, b, strict=True)]
    day = b.day if b.date and not a.date else a.day or b.day
    return Clues(*cells)._replace(day=day, victims=sorted({*a.victims, *b.victims})[:20])


def _is_one_town(a: Clues, b: Clues) -> bool:
    is_near = a.point and b.point and math.dist(a.point, b.point) < 0.4  # Degrees.
    return bool(is_near or (a.town and a.town == b.town))


def _shared_names(a: Clues, b: Clues) -> int:
    """How many rare words both use, besides weekdays and their place's name."""
    places = f"{a.town} {b.town} {a.region}".lower()
    words = (w for w in a.words.keys() & b.words.keys() if len(w) > 3 and w.isalpha())
    return sum(not (w in places or w.endswith("day") or is_common(w)) for w in words)


def _names_one(a: Clues, in_a: list[str], b: Clues, in_b: list[str]) -> bool:
    """Whether one of either's people is also in the other."""
    return bool(b.words.keys() & in_a or a.words.keys() & in_b or {*in_a} & {*in_b})


def _clash(a: Clues, in_a: str | None, b: Clues, in_b: str | None) -> bool:
    """Whether each has a cell of its own, of which the other's wording knows nothing."""
    if not in_a or not in_b or in_a == in_b:
        return False
    pairs = ((in_a, b.words), (in_b, a.words))
    return all(words.keys().isdisjoint(WORD.findall(cell.lower())) for cell, words in pairs)
