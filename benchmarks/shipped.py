"""Score a shipped model from raw text: on real news, against people's labels, and on senses."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language
from spacy.vocab import Vocab

from spacy_gtn_ed._corpus.reading import read_records
from spacy_gtn_ed._corpus.report import Report
from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import Events, get_events
from spacy_gtn_ed._loading import is_package, is_shipped, load_detector
from spacy_gtn_ed._pipe.component import FACTORY

from . import meantime, plain, reference
from .markdown import table
from .product_tables import PARSERS, shipped_tables
from .reference import Labelled, prf
from .saved import RESULTS

THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


def main(
    model: Annotated[str, typer.Argument(help="bundled, accurate, or a pipeline's folder.")],
    corpora: Annotated[Path, typer.Argument(help="What it lacks is skipped.")] = Path(
        "assets/downloads"
    ),
    dev: Annotated[
        Path | None, typer.Option(help="Score only this .spacy file, at several thresholds.")
    ] = None,
    case: Annotated[bool, typer.Option(help="Also read the news in two other cases.")] = True,
) -> None:
    """Print the scores. Those of a shipped model on the corpora are also saved."""
    try:
        nlp = load_detector(model)
        if dev:
            gold = [Labelled(doc.text, get_events(doc)) for doc in read_docs(dev, Vocab())]
            print(on_dev(nlp, gold, case))
            return
        scores = on_corpora(nlp, model, corpora, case)
    except InputError as error:
        raise SystemExit(f"Error: {error}") from None
    if is_shipped(model):
        path = RESULTS / f"shipped-{model}.json"
        path.write_text(json.dumps(scores, indent=1) + "\n", encoding="utf-8")
    print(*shipped_tables({model: scores}).values(), sep="\n")


def on_corpora(nlp: Language, model: str, corpora: Path, case: bool) -> dict[str, Any]:
    def present(name: str | Path) -> Path | None:
        if (corpora / name).is_file():
            return corpora / name
        print(f"Skipped {corpora / name}, which is missing.")
        return None

    scores: dict[str, Any] = {"senses": on_senses(nlp), "plain": plain.score(nlp, plain.TEST)}
    if path := present("news/reference.jsonl"):
        gold = reference.read(path)
        scores["news"] = on_news(nlp, gold, find(nlp, (one.text for one in gold)), case)
        for parser in filter(is_package, PARSERS if model == "bundled" else ()):
            found = find(load_detector(parser), (one.text for one in gold))
            scores[parser] = reference.triggers(found, gold)["ace"]
    if path := present("m2e2/eval.json"):
        scores["m2e2"] = on_m2e2(nlp, path)
    if path := present(meantime.FILE):
        scores["meantime"] = on_meantime(nlp, meantime.read(path))
    return scores


def find(nlp: Language, texts: Iterable[str]) -> list[Events]:
    return [get_events(doc) for doc in nlp.pipe(texts, batch_size=64)]


def on_news(nlp: Language, gold: list[Labelled], found: list[Events], case: bool) -> dict[str, Any]:
    scores = reference.whole_events(found, gold)
    for name, recased in reference.CASES.items() if case and scores["all"]["f"] else ():
        again = reference.triggers(find(nlp, (recased(one.text) for one in gold)), gold)
        scores[name] = round(again["all"]["f"] / scores["all"]["f"], 4)
    return scores


def on_dev(nlp: Language, gold: list[Labelled], case: bool) -> str:
    """One pass at the lowest thresholds gives the triggers of any higher one exactly.

    Arguments and status may differ a little, since their model sees the neighbouring triggers.
    """
    settings = nlp.get_pipe(FACTORY).cfg
    own = {name: settings[name] for name in ("threshold", "argument_threshold")}
    settings.update({name: min(*THRESHOLDS, value) for name, value in own.items()})
    found = find(nlp, (one.text for one in gold))
    settings.update(own)

    def row(threshold: float) -> list[object]:
        runs = [reference.whole_events(above(found, threshold, t), gold) for t in THRESHOLDS]
        rows = [runs[0]["ace"], runs[0]["not_actual"], *(run["arguments"] for run in runs)]
        shares = [*(runs[0]["all"][key] for key in "prf"), *(row and row["f"] for row in rows)]
        cells = ("" if share is None else f"{100 * share:.1f}" for share in shares)
        return [threshold, runs[0]["calibration_error"], *cells]

    header = ["Threshold", "Calibration", "P", "R", "F1", "33 types", "Not actual"]
    header += (f"Arguments at {threshold}" for threshold in THRESHOLDS)
    tables = shipped_tables(
        {"dev": {"news": on_news(nlp, gold, above(found, *own.values()), case)}}
    )
    by_threshold = table(header, map(row, THRESHOLDS))
    return "\n".join([tables["shipped-types"], f"At {own}:", tables["shipped"], by_threshold])


def above(found: list[Events], threshold: float, argument_threshold: float) -> list[Events]:
    def kept(mentions: Any, lowest: float) -> Any:
        return mentions and tuple(mention for mention in mentions if mention.score >= lowest)

    return [
        [replace(e, arguments=kept(e.arguments, argument_threshold)) for e in kept(es, threshold)]
        for es in found
    ]


def on_m2e2(nlp: Language, path: Path) -> dict[str, Any]:
    """Predictions of a type that the corpus never marks are left out."""
    gold = [Labelled(record.text, record.triggers) for record in read_records(path, Report())]
    types = {event.label for one in gold for event in one.events}
    found = find(nlp, (one.text for one in gold))
    return reference.triggers([[e for e in events if e.label in types] for events in found], gold)


def on_meantime(nlp: Language, sentences: list[meantime.Sentence]) -> dict[str, Any]:
    """MEANTIME's events have no types, so one is found if a trigger overlaps it."""
    pairs = []
    for sentence, found in zip(sentences, find(nlp, (s.text for s in sentences)), strict=True):
        for mark in sentence.events:
            statuses = [e.status for e in found if e.start < mark.end and mark.start < e.end]
            pairs += ((status, meantime.traits(mark)) for status in statuses[:1])
    given = [(status, traits) for status, traits in pairs if status]
    return {"found": len(pairs)} | {
        name: prf((status == name, traits[name]) for status, traits in given) if given else None
        for name in ("negated", "uncertain", "future")
    }


def on_senses(nlp: Language) -> dict[str, list[int]]:
    """Count the right answers, and the cases, for words that are events and words that are not."""
    counts = {"event": [0, 0], "other": [0, 0]}
    lines = Path(__file__).with_name("senses.txt").read_text("utf-8").splitlines()[1:]
    cases = [line.split(" ", 1) for line in lines]
    texts = (re.sub(r"[\[\]]", "", marked) for _, marked in cases)
    for (subtype, marked), events in zip(cases, find(nlp, texts), strict=True):
        found = [event.label for event in events if event.start <= marked.index("[") < event.end]
        count = counts["other" if subtype == "-" else "event"]
        count[0] += (found[0].partition(":")[2] if found else "-") == subtype
        count[1] += 1
    return counts


if __name__ == "__main__":
    typer.run(main)
