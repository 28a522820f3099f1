"""Score `incidents()` on articles that people grouped: shootings, and the stories of ECB+.

An article counts with its incident of violence or disaster: its main one, or else the surest
with a toll. One that has none stays alone.
"""

import csv
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import Annotated, Any

import typer

import spacy_gtn_ed

from .saved import RESULTS

SHOOTINGS = ("Conflict:Attack", "Disaster:Accident", "Life:Die", "Life:Injure")
HARMS = (*SHOOTINGS, "Disaster:Natural", "Disaster:Damage")
# ECB+'s topics of fires, killings, shootings, quakes, road deaths and falls.
TOPICS = {"13", "16", "18", "20", "21", "23", "32", "33"}

Row = dict[str, Any]


def main(
    corpora: Annotated[Path, typer.Argument(help="The folder that holds shootings and ecbplus.")],
    model: str = "bundled",
) -> None:
    articles = _read(corpora / "shootings")
    with (corpora / "shootings" / "incidents.csv").open(encoding="utf-8") as file:
        killed = {record["incident"]: int(record["killed"]) for record in csv.DictReader(file)}
    options = {"title_field": "title", "date_field": "published"}
    rows = spacy_gtn_ed.incidents(articles, model, types=SHOOTINGS, **options)
    truth = {article["id"]: article["incident"] for article in articles}
    # All are joined, so a wrong join with the half that chose the settings counts too.
    scored = {id for id, incident in truth.items() if zlib.crc32(incident.encode()) % 2}
    chosen = chosen_rows(rows)
    own = {chosen[id]["incident"]: chosen[id] for id in scored if id in chosen}
    result = {"shootings": score(chosen, truth, scored)}
    result["shootings"] |= {
        "recorded": sum(killed[incident] for incident in {truth[id] for id in scored}),
        "killed": sum(row["killed"] or 0 for row in own.values()),
        "killed_in_all": sum(r["killed"] or 0 for r in rows if r["records"][0] in scored),
    }
    articles = [a for a in _read(corpora / "ecbplus") if a["story"].partition("ecb")[0] in TOPICS]
    rows = spacy_gtn_ed.incidents(articles, model, types=HARMS)
    truth = {article["id"]: article["story"] for article in articles}
    result["ecbplus"] = score(chosen_rows(rows), truth, set(truth))
    print(text := json.dumps(result, indent=1))
    (RESULTS / f"joining-{model}.json").write_text(text + "\n", encoding="utf-8", newline="\n")


def chosen_rows(rows: list[Row]) -> dict[str, Row]:
    chosen = {}
    for row in sorted(rows, key=lambda r: (bool(r["killed"] or r["injured"]), r["score"])):
        chosen |= dict.fromkeys(row["records"], row)
    return chosen | {id: row for row in rows for id in row["main_in"]}


def score(chosen: dict[str, Row], truth: dict[str, str], scored: Iterable[str]) -> dict[str, float]:
    """B³ F1 with and without joining, and the share of joined pairs that are right."""
    found = {id: chosen[id]["incident"] if id in chosen else id for id in truth}
    sizes, true_sizes = Counter(found.values()), Counter(truth.values())
    shared = Counter((found[id], truth[id]) for id in truth)
    counts = [(shared[found[i], truth[i]], sizes[found[i]], true_sizes[truth[i]]) for i in scored]
    precision, recall = mean(n / size for n, size, _ in counts), mean(n / t for n, _, t in counts)
    scores = {
        "b_cubed": harmonic_mean([precision, recall]),
        "apart": harmonic_mean([1, mean(1 / true for _, _, true in counts)]),
        "pairs": sum(n - 1 for n, _, _ in counts) / max(sum(size - 1 for _, size, _ in counts), 1),
    }
    return {"articles": len(counts)} | {name: round(value, 4) for name, value in scores.items()}


def _read(folder: Path) -> list[Row]:
    with gzip.open(folder / "articles.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


if __name__ == "__main__":
    typer.run(main)
