"""Time the join on generated reports: a whole archive, and then one more day in its store."""

import json
import random
import resource
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from itertools import accumulate, count, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from spacy_gtn_ed._detect.incidents.reports import ArticleReport, digest_of
from spacy_gtn_ed._detect.incidents.store import open_store
from spacy_gtn_ed._detect.incidents.wording import phrases_of, telling_words
from spacy_gtn_ed._detect.reading.fields import Fields
from spacy_gtn_ed._incidents import Evidence, Incident
from spacy_gtn_ed._place import Place

from .saved import RESULTS

A_DAY = 1_000  # Reports.
_COUNTS = "SELECT (SELECT count(*) FROM incidents), count(*) FROM articles WHERE id LIKE '%/0'"
_SYLLABLES = [consonant + vowel for consonant in "bdgklmnrstvz" for vowel in "aeiou"]
_NAMES = ["".join(parts).title() + "k" for parts in product(_SYLLABLES, repeat=3)]
_ZIPF = list(accumulate(1 / rank for rank in range(10, 5_010)))  # A few towns have much news.
_PLACES = "market school station bridge clinic mosque church stadium factory harbour".split()  # noqa: SIM905
_OPENINGS = [
    "{killed} people died in {town} when gunmen opened fire at the {street} {site}, police said.",
    "An attack on a {site} in {town}'s {street} district has killed {killed}, witnesses say.",
    "The toll of the shooting near {street} {site} in {town} stands at {killed} dead.",
]


def main(
    sizes: Annotated[list[int] | None, typer.Argument(help="Reports. Put the least first.")] = None,
    output: Path = RESULTS / "scale.json",
) -> None:
    telling_words("Warm up.")
    rows = []
    for size in sizes or [0, 100_000, 1_000_000]:
        reports = generated()
        with TemporaryDirectory() as folder:
            path = Path(folder, "news.db")
            row = {"reports": size, "s": _added(path, islice(reports, size))}
            with closing(sqlite3.connect(path)) as db:
                [(row["rows"], row["true"])] = db.execute(_COUNTS)
            row["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            row["file_mb"] = path.stat().st_size // 10**6
            row["day_s"] = _added(path, islice(reports, A_DAY))
        print(row, flush=True)
        rows.append(row)
    output.write_text(json.dumps(rows, indent=1) + "\n", encoding="utf-8", newline="\n")


def _added(path: Path, reports: Iterator[ArticleReport]) -> float:
    """The CPU seconds to save and join them, without those to make them up."""
    making = 0.0

    def untimed() -> Iterator[ArticleReport]:
        nonlocal making
        while True:
            start = time.process_time()
            batch = list(islice(reports, 200))
            making += time.process_time() - start
            if not batch:
                return
            yield from batch

    start = time.process_time()
    with open_store(path, Fields(), print) as store:
        store.add(untimed())
    return round(time.process_time() - start - making, 2)


def generated() -> Iterator[ArticleReport]:
    """Attacks without end, each told by one to five articles, on its day and the next."""
    rng, told, last_day = random.Random(0), 0, {}
    for story in count():
        day = date(2020, 1, 1) + timedelta(told // A_DAY)
        [n] = rng.choices(range(len(_ZIPF)), cum_weights=_ZIPF)
        if last_day.get(n) == day:  # That would count as the same incident.
            continue
        last_day[n] = day
        at = Place(_NAMES[n * 43], f"R{n % 300}", f"C{n % 60}", n % 100 - 50, n / 30, "town", n)
        street, victim = rng.choice(_NAMES), " ".join(rng.choices(_NAMES, k=2))
        site, toll, mayor = rng.choice(_PLACES), rng.randint(1, 20), _NAMES[n * 43 + 1]
        for number in range(rng.choice([1, 1, 1, 1, 1, 2, 2, 2, 3, 5])):
            told += 1
            killed, is_named = toll + number, rng.random() < 0.7
            quote = rng.choice(_OPENINGS).format(
                killed=killed, town=at.name, street=street, site=site
            )
            text = f"{quote} Mayor {mayor} and {rng.choice(_NAMES)}, a neighbour, urged calm."
            text += f" {victim} was among them." if is_named else ""
            incident = Incident(
                label="Conflict:Attack",
                status="actual",
                score=0.9,
                quote=quote,
                date=str(day) if rng.random() < 0.8 else None,
                place=at.name,
                location=at,
                patient=(victim,) if is_named else (),
                killed=killed,
                is_main=True,
                evidence={cell: Evidence(at.name, quote) for cell in ("label", "place", "killed")},
            )
            id, published = f"{story}/{number}", str(day + timedelta(min(number, 1)))
            wording = telling_words(text), phrases_of(text)
            yield ArticleReport(id, published, digest_of(text), {}, (incident,), id, *wording)


if __name__ == "__main__":
    typer.run(main)
