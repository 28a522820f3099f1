"""Score `incidents(separate=True)` from raw text, on US shootings and on world news."""

import csv
import gzip
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language

import spacy_gtn_ed
from scripts.news_labels import ASSETS
from scripts.wikinews import read_texts
from spacy_gtn_ed._loading import load_detector
from spacy_gtn_ed._steps.incidents.article import kind_of
from spacy_gtn_ed._steps.phrases import LISTS
from spacy_gtn_ed._steps.places.gazetteer import key_of, shipped

from .places import distance
from .saved import RESULTS

NEAR_KM = 25
VIOLENCE = ("Conflict:Attack", "Life:Die", "Life:Injure")

Row = dict[str, Any]


def main(
    corpora: Path,
    model: Annotated[str, typer.Option(help="A shipped model or a pipeline.")] = "bundled",
    dev: Annotated[bool, typer.Option(help="Score the tuning half, and save nothing.")] = False,
) -> None:
    nlp = load_detector(model)
    counts = {"shootings": _shootings(nlp, corpora / "shootings", dev)}
    if not dev:
        counts["world"] = _world(nlp, corpora / "news")
        path = RESULTS / "incidents.json"
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        path.write_text(json.dumps(saved | {model: counts}, indent=1) + "\n", encoding="utf-8")
    print(json.dumps(counts))


def _rows(nlp: Language, articles: Iterable[Row], **options: Any) -> dict[str, list[Row]]:
    """By article. Each has an `id`, a `title`, a `text` and a `published` day."""
    options |= {"separate": True, "title_field": "title", "date_field": "published"}
    found = defaultdict(list)
    for row in spacy_gtn_ed.incidents(articles, nlp, **options):
        found[row["records"][0]].append(row)
    return found


def _shootings(nlp: Language, folder: Path, dev: bool) -> Counter[str]:
    """An article's shooting is its main row if that is violent, or else its first that is."""
    with (folder / "incidents.csv").open(encoding="utf-8") as file:
        records = {record["incident"]: record for record in csv.DictReader(file)}
    with gzip.open(folder / "articles.jsonl.gz") as lines:
        articles = [*map(json.loads, lines)]
    articles = [a for a in articles if (zlib.crc32(a["incident"].encode()) % 2 == 0) == dev]
    found, counts = _rows(nlp, articles, types=VIOLENCE), Counter(articles=len(articles))
    for article in articles:
        rows, record = found[article["id"]], records[article["incident"]]
        row = max(rows, key=lambda row: bool(row["main_in"]), default=defaultdict(lambda: None))
        is_town = _is_named(row, record["place"].partition(" (")[0])
        is_town = is_town and row["region"] == record["region"]
        if record["latitude"]:
            is_town |= _is_near(row, float(record["latitude"]), float(record["longitude"]))
        right = {"date": row["date"] == record["date"], "town": is_town}
        right |= {toll: (row[toll] or 0) == int(record[toll]) for toll in ("killed", "injured")}
        counts.update(right | {"all": all(right.values()), "rows": len(rows)})
        counts.update(days=len(row["date"] or "") == 10, towns=_has_town(row))
        counts.update(towns_right=is_town and _has_town(row))
    return Counter({name: int(count) for name, count in counts.items()})


def _world(nlp: Language, folder: Path) -> Counter[str]:
    lines = (ASSETS / "main-incidents.jsonl").read_text("utf-8").splitlines()
    labels, texts, articles = [*map(json.loads, lines)], read_texts(folder), []
    for label in labels:
        title, _, text = texts[label["url"]].partition("\n\n")
        articles.append(dict(id=label["url"], title=title, text=text, published=label["published"]))
    found, counts = _rows(nlp, articles, status="all"), Counter(articles=len(labels))
    for label in labels:
        rows = found[label["url"]]
        row = next((row for row in rows if row["main_in"]), defaultdict(lambda: None))
        right = {cell: row[cell] == label.get(cell) for cell in ("label", "date", "country")}
        right["town"] = not _has_town(row)
        if town := label.get("town"):
            towns = [
                e for e, _ in shipped().find(key_of(town)) if e.country == label.get("country")
            ]
            is_near = any(_is_near(row, entry.latitude, entry.longitude) for entry in towns)
            right["town"] = is_near or _is_named(row, town)
        right |= {toll: (row[toll] or 0) == label.get(toll, 0) for toll in ("killed", "injured")}
        counts.update(right | {"all": all(right.values())})
        if label["core"]:
            counts.update(core=1, core_all=all(right.values()), core_killed=right["killed"])
        if label["unseen"]:
            counts.update(unseen=1, unseen_all=all(right.values()))
        counts.update(_accusations(nlp, rows, label, texts[label["url"]]))
    return Counter({name: int(count) for name, count in counts.items()})


def _accusations(nlp: Language, rows: list[Row], label: Row, text: str) -> Counter[str]:
    """The labels name the people behind the main incident, or behind the crime of a court case."""
    offences = [
        r for r in rows if kind_of(r["label"]) in LISTS["offence"] and r["status"] == "actual"
    ]
    is_case = label["label"].startswith("Justice")
    counts: Counter[str] = Counter()
    for row in [row for row in offences if row["main_in"] or is_case][:1]:
        people = {key_of(ent[-1].text) for ent in nlp(text).ents if ent.label_ == "PERSON"}
        is_wrong = is_named = False
        for cell, kinds in (("agent", ["guilty"]), ("suspect", ["guilty", "accused"])):
            known = {
                w for k in kinds for a, b in label.get(k, ()) for w in key_of(text[a:b]).split()
            }
            for name in filter(None, (row[cell] or "").split("; ")):
                if people.intersection(words := key_of(name).split()[-1:]):
                    is_named, is_wrong = True, is_wrong or known.isdisjoint(words)
        counts.update(offences=1, accusing=is_named, wrongly=is_wrong)
    return counts


def _has_town(row: Row) -> bool:
    return row["precision"] == "town"


def _is_named(row: Row, town: str) -> bool:
    return key_of(row["place"] or "") == key_of(town)


def _is_near(row: Row, *point: float) -> bool:
    return _has_town(row) and distance((row["latitude"], row["longitude"]), point) <= NEAR_KM


if __name__ == "__main__":
    typer.run(main)
