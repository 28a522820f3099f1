"""Score `--merge` on CASIE's gold mentions, against its annotators' groups (hoppers)."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import Annotated

import typer

from spacy_gtn_ed._corpus.store import document_name, read_gold
from spacy_gtn_ed._detect.records import InputRecord, Result
from spacy_gtn_ed._events import EventMention, Events, get_events
from spacy_gtn_ed._steps.dates import add_dates
from spacy_gtn_ed._steps.incidents.merging import merge_events

from .saved import RESULTS

Rule = Callable[[Result], Iterable[Events]]
Article = tuple[Result, dict[EventMention, int]]  # With each mention's hopper.


def main(
    corpus: Annotated[Path, typer.Argument(help="A converted part of CASIE.")],
    annotation: Annotated[Path, typer.Argument(help="CASIE's folder of JSON files.")],
    output: Path = RESULTS / "merging.json",
) -> None:
    articles = []
    for index, doc in enumerate(read_gold(corpus)):
        name, events = document_name(doc, index), sorted(get_events(merge_events(add_dates(doc))))
        result = Result(InputRecord({"id": name, "text": doc.text}, name), events)
        articles.append((result, _hoppers(annotation / f"{name}.json", events)))
    rules: dict[str, Rule] = {
        "Merge nothing": _by(lambda e: e),
        "Merge each type": _by(lambda e: e.label),
        "Each type and status, unless generic": _by(
            lambda e: e if e.status == "Generic" else (e.label, e.status)
        ),
        "`--merge`": _by(lambda e: e if e.group is None else e.group),
    }
    text = json.dumps({name: score(articles, rule) for name, rule in rules.items()}, indent=2)
    output.write_text(text + "\n", encoding="utf-8", newline="\n")
    print(text)


def score(articles: list[Article], rule: Rule) -> dict[str, float]:
    """A merge saves one row. It is wrong, and loses an event, if it joins two hoppers."""
    merges = wrong = repeats = 0
    precisions, recalls = [], []
    for result, hoppers in articles:
        gold = list(hoppers.values())
        repeats += len(gold) - len(set(gold))
        for mentions in rule(result):
            found = [hoppers[mention] for mention in mentions]
            merges += len(found) - 1
            wrong += len(set(found)) - 1
            precisions += [found.count(hopper) / len(found) for hopper in found]
            recalls += [found.count(hopper) / gold.count(hopper) for hopper in found]
    b_cubed = round(harmonic_mean([mean(precisions), mean(recalls)]), 4)
    return {"right": merges - wrong, "wrong": wrong, "repeats": repeats, "b_cubed": b_cubed}


def _by(key: Callable[[EventMention], Hashable]) -> Rule:
    def rule(result: Result) -> Iterable[Events]:
        groups = defaultdict(list)
        for event in result.events:
            groups[key(event)].append(event)
        return groups.values()

    return rule


def _hoppers(path: Path, events: Events) -> dict[EventMention, int]:
    """Converting may have moved a trigger a little, so each takes the nearest of its type."""
    nuggets = [
        (f"{event['type'].strip()}:{event['subtype'].strip()}", event["nugget"]["startOffset"], i)
        for i, hopper in enumerate(json.loads(path.read_bytes())["cyberevent"]["hopper"])
        for event in hopper.get("events", ())
    ]
    return {
        e: min((abs(start - e.start), i) for label, start, i in nuggets if label == e.label)[1]
        for e in events
    }


if __name__ == "__main__":
    typer.run(main)
