"""How much speaks for, and against, two articles telling of one incident."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple
from zlib import crc32

from ..._io.text.words import is_common
from .reports import ArticleReport
from .wording import WORD, heaviest, telling_words

HARM = ("Life:Die", "Life:Injure", "Disaster:Damage")
CAUSES = ("Conflict:Attack", "Disaster:Accident", "Disaster:Natural")
THRESHOLD = 0.3  # Of support, less doubt.


class Clues(NamedTuple):
    article: str
    kind: str  # Only incidents of one kind are compared.
    cause: str | None
    date: str | None
    day: int | None  # That of the incident, or else that of the article.
    town: str | None
    point: tuple[float, float] | None
    region: str | None
    country: str | None
    victims: list[str]
    toll: int | None
    words: dict[str, float]


def clues_of(article: ArticleReport) -> Iterator[Clues]:
    for incident in article.incidents:
        is_harm = incident.label in HARM + CAUSES
        kind = f"{'harm' if is_harm else incident.label} {incident.status} {incident.is_aggregate}"
        quotes = dict.fromkeys([incident.quote, *(e.quote for e in incident.evidence.values())])
        words = telling_words(" ".join(quotes))
        for word, weight in article.words.items():
            words[word] = words.get(word, 0) + weight
        at = incident.location
        day = incident.date if len(incident.date or "") == 10 else article.published
        yield Clues(
            article.version,
            kind,
            incident.label if incident.label in CAUSES else None,
            incident.date,
            date.fromisoformat(day[:10]).toordinal() if day else None,
            incident.place and incident.place.lower(),
            (at.latitude, at.longitude) if at and at.precision == "town" else None,
            at.region if at else None,
            at.country if at else None,
            sorted(names_in(incident.patient)),
            incident.killed,
            heaviest(words),
        )


def keys_of(clues: Clues) -> list[int]:
    """Two reports are worth comparing only if they share some of these."""
    keys = {*list(clues.words)[:8], *clues.victims[:3], f"in {clues.town or clues.country}"}
    return sorted({crc32(f"{clues.kind} {key}".encode()) for key in keys})


def support(a: Clues, b: Clues) -> float:
    return sum(weight * b.words[word] for word, weight in a.words.items() if word in b.words)


def doubt(a: Clues, b: Clues) -> float:
    if a.date and b.date and not (a.date.startswith(b.date) or b.date.startswith(a.date)):
        return 1
    return float(bool(a.town and b.town and a.town != b.town))


def filled(a: Clues, b: Clues) -> Clues:
    """What two groups know together."""
    cells: list[Any] = [own or other for own, other in zip(a, b, strict=True)]
    return Clues(*cells)


def names_in(phrases: Iterable[str]) -> set[str]:
    words = WORD.findall(" ".join(phrases))
    return {word.lower() for word in words if word[0].isupper() and not is_common(word)}
