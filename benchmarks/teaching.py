"""Measure `teach`: each type alone, from 5, 10 and 20 examples, beside a list of their lemmas."""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy
import spacy
import typer

from scripts.episodes import FOLDER, Pool, Reader
from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._events import get_events
from spacy_gtn_ed._teach.teaching import weights_for

from .saved import RESULTS, ROOT, commit

SIZES, DRAWS = (5, 10, 20), 5
# Those with 20 or more triggers in val, but for any that one of our 48 types covers in part.
GENEVA = """Action Assistance Building Causation Communication Connect Creating Manufacturing
    Presence Process_start Statement Supply Using""".split()  # noqa: SIM905
EXAMPLES = ROOT / "benchmarks" / "floods.txt"

Spans = set[tuple[int, int]]


def main(
    model: str,
    corpus: Path = Path("corpus"),
    dev: Annotated[bool, typer.Option(help="Score the rest of dev, and save nothing.")] = False,
) -> None:
    reader, part = Reader(model), "dev" if dev else "test"
    news = reader.read(corpus / f"news/{part}.spacy", unrelated=True)
    paths = {
        "geneva": (FOLDER / "geneva-val.spacy", FOLDER / "geneva-test.spacy"),
        "casie": (corpus / "casie/dev.spacy", corpus / "casie/test.spacy"),
        "phee": (corpus / "phee/dev.spacy", corpus / "phee/test.spacy"),
    }
    results: dict = {"commit": commit(), "news_words": news.n_words}
    for name, (source, target) in paths.items():
        pool = reader.read(source)
        test = pool if dev else reader.read(target)
        labels = GENEVA if name == "geneva" else sorted(pool.marks)
        quiet = news if name == "casie" else None  # The others' types do turn up in news.
        results[name] = {size: score(reader, pool, test, quiet, labels, size) for size in SIZES}
    if not dev:
        results |= whole_run(reader, corpus / "news/test.spacy")
    print(text := json.dumps(results, indent=2))
    if not dev:
        (RESULTS / f"teaching-{model}.json").write_text(text + "\n", "utf-8", newline="\n")


def score(
    reader: Reader, pool: Pool, test: Pool, news: Pool | None, labels: list[str], size: int
) -> dict[str, float]:
    """F1 is of exact spans: pooled over types and draws, and as the mean of each one's own."""
    weights, threshold = weights_for(reader.detector), reader.detector.cfg["threshold"]
    counts, each, alarms = Counter(), {"taught": [], "list": []}, {"taught": [], "list": []}
    for label in labels:
        for draw in range(DRAWS):
            sentences = pool.draw(label, size, random.Random(f"{label} {size} {draw}"))
            lesson = pool.lesson(label, sentences, weights)
            drawn = (m for m in pool.marks[label] if pool.words.sentence[m.start] in sentences)
            phrases = {tuple(pool.words.lemma[m.start : m.end].tolist()) for m in drawn}
            fresh = ~numpy.isin(test.words.sentence, sentences if test is pool else [])
            gold = {mark[:2] for mark in test.marks[label] if fresh[mark.start]}
            found = {
                "taught": {mark[:2] for mark in lesson.find(test.words, threshold)},
                "list": look_up(phrases, test),
            }
            for system, spans in found.items():
                spans = {span for span in spans if fresh[span[0]]}
                counts.update({(system, "right"): len(spans & gold), (system, "given"): len(spans)})
                each[system].append(2 * len(spans & gold) / max(len(spans) + len(gold), 1))
            counts.update(gold=len(gold), new=len(found["taught"] & gold - found["list"]))
            if news:
                alarms["taught"].append(len(lesson.find(news.words, threshold)) / news.n_words)
                alarms["list"].append(len(look_up(phrases, news)) / news.n_words)
    figures = {"right_beyond_list": counts["new"] / counts["taught", "right"]}
    for system in each:
        right, given = counts[system, "right"], counts[system, "given"]
        figures |= {
            f"{system}_p": right / given,
            f"{system}_r": right / counts["gold"],
            f"{system}_f": 2 * right / (given + counts["gold"]),
            f"{system}_mean_f": mean(each[system]),
        }
        if news:
            figures[f"{system}_alarms"] = 10_000 * mean(alarms[system])
    return {name: round(value, 4) for name, value in figures.items()}


def look_up(phrases: set[tuple[int, ...]], text: Pool) -> Spans:
    """The longest phrase of lemmas wins."""
    lemmas, found, end = text.words.lemma, set(), 0
    for i in numpy.flatnonzero(numpy.isin(lemmas, [phrase[0] for phrase in phrases])).tolist():
        lengths = [len(p) for p in phrases if tuple(lemmas[i : i + len(p)].tolist()) == p]
        if lengths and i >= end:
            found.add((i, end := i + max(lengths)))
    return found


def whole_run(reader: Reader, news: Path) -> dict[str, float]:
    """Time the command, and compare the saved pipeline's events with the model's, from raw text."""
    with TemporaryDirectory() as folder:
        command = ["-m", "spacy_gtn_ed", "teach", str(EXAMPLES), folder, "--model", reader.model]
        start = time.perf_counter()
        subprocess.run([sys.executable, *command], check=True, stdout=sys.stderr)
        seconds = time.perf_counter() - start
        taught = spacy.load(folder)
    texts = [doc.text for doc in read_docs(news, taught.vocab)][: 10 if reader.is_slow else None]

    def events(nlp: spacy.Language) -> set[tuple]:
        docs = enumerate(nlp.pipe(texts))
        return {(i, e, e.status, e.arguments) for i, doc in docs for e in get_events(doc)}

    before, after = events(reader.nlp), events(taught)
    return {"seconds": round(seconds, 1), "events": len(before), "unchanged": len(before & after)}


if __name__ == "__main__":
    typer.run(main)
