"""Score `gtn_places` from raw text, on LGL's towns and on all of GeoVirus's places."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from math import asin, cos, radians, sin, sqrt
from pathlib import Path
from typing import Annotated, NamedTuple
from xml.etree import ElementTree

import typer
from spacy.language import Language

from scripts.fetch import file_in
from spacy_gtn_ed._io.reading import read_bytes
from spacy_gtn_ed._loading import load_detector
from spacy_gtn_ed._steps.order import AFTER
from spacy_gtn_ed._steps.places.component import PLACES
from spacy_gtn_ed._steps.restoring import RESTORE

from .saved import RESULTS

NEAR_KM = 161


class Marked(NamedTuple):
    start: int
    end: int
    point: tuple[float, float] | None  # None if it is not scored.


Article = tuple[str, list[Marked]]


def main(
    corpora: Path,
    model: Annotated[str, typer.Option(help="A shipped model or a pipeline.")] = "bundled",
    dev: Annotated[bool, typer.Option(help="Score LGL's tuning half, and save nothing.")] = False,
) -> None:
    nlp, folder = load_detector(model), corpora / "places"
    counts = {"LGL's towns": _score(nlp, [*_lgl(file_in(folder, "lgl.xml"), dev)])}
    if not dev:
        counts["GeoVirus"] = _score(nlp, [*_geovirus(file_in(folder, "GeoVirus.xml"))])
        (RESULTS / "places.json").write_text(json.dumps(counts, indent=1) + "\n", encoding="utf-8")
    print(json.dumps(counts))


def _score(nlp: Language, articles: list[Article]) -> Counter[str]:
    counts = Counter(articles=len(articles))
    unused = {"gtn_event_detector", *AFTER[1:]} - {PLACES, RESTORE}
    docs = nlp.pipe((text for text, _ in articles), disable=unused, batch_size=16)
    for doc, (_, marks) in zip(docs, articles, strict=True):
        found = [(s.start_char, s.end_char, s._.place) for s in doc.spans["places"] if s._.place]
        for start, end, _ in found:
            counts.update(given=1, named=int(any(m.start < end and start < m.end for m in marks)))
        for mark in marks:
            place = next((p for start, end, p in found if mark.start < end and start < mark.end), 0)
            if mark.point:
                is_near = place and distance(mark.point, place[3:5]) <= NEAR_KM
                counts.update(marked=1, placed=int(bool(place)), near=int(is_near))
    return counts


def _lgl(path: Path, dev: bool) -> Iterator[Article]:
    for article in ElementTree.fromstring(read_bytes(path)):
        if (zlib.crc32(article.get("docid").encode()) % 2 == 0) == dev:
            marks = [
                _marked(one, "gaztag/" if one.findtext("gaztag/fclass") == "P" else None)
                for one in article.iter("toponym")
            ]
            yield article.findtext("text"), marks


def _geovirus(path: Path) -> Iterator[Article]:
    for article in ElementTree.fromstring(read_bytes(path)):
        yield article.findtext("text"), [_marked(one, "") for one in article.iter("location")]


def _marked(element: ElementTree.Element, point_at: str | None) -> Marked:
    start, end = int(element.findtext("start")), int(element.findtext("end"))
    if point_at is None:
        return Marked(start, end, None)
    return Marked(start, end, tuple(float(element.findtext(point_at + n)) for n in ("lat", "lon")))


def distance(a: tuple[float, float], b: tuple[float, float]) -> float:
    """In kilometres, over a round Earth."""
    north, east, other_north, other_east = map(radians, (*a, *b))
    across = cos(north) * cos(other_north) * sin((east - other_east) / 2) ** 2
    return 2 * 6371 * asin(sqrt(sin((north - other_north) / 2) ** 2 + across))


if __name__ == "__main__":
    typer.run(main)
