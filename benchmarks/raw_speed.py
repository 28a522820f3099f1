"""Time the shipped models from raw text beside `en_core_web_sm`, through the code that users run.

The systems take turns on each part of the text, and none sees a part twice, so a drift in the
machine's speed touches all alike and no cache knows the words to come.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words

import spacy_gtn_ed
from spacy_gtn_ed._cli._options import _load
from spacy_gtn_ed._detect.incidents.listing import Listing
from spacy_gtn_ed._detect.incidents.reports import report_of
from spacy_gtn_ed._detect.incidents.rows import IncidentTable
from spacy_gtn_ed._detect.incidents.store import open_store
from spacy_gtn_ed._detect.job import Job
from spacy_gtn_ed._detect.reading.sources import list_sources
from spacy_gtn_ed._detect.records import Tally, Wanted
from spacy_gtn_ed._detect.writing.files import save
from spacy_gtn_ed._pipe.component import FACTORY

from .archive import ONE_THREAD

PARTS = 18
DAY = "2020-05-06"
ACCURATE_SHARE = 15  # It reads one article in this many.

System = Callable[[list[Doc]], Callable[[], Any]]  # Prepares its input, and returns the work.


def peak_megabytes(docs: list[Doc]) -> int:
    """Of the command, on the articles and then on all of them as one record."""
    texts = [doc.text for doc in docs]
    with TemporaryDirectory() as scratch:
        source = _write([*texts, "\n\n".join(texts)], Path(scratch))
        command = [sys.executable, "-m", "spacy_gtn_ed", "detect", source]
        process = subprocess.Popen(command, env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("detect failed.")
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def words_a_second(docs: list[Doc], gpu_id: int) -> dict[str, int]:
    """The first Doc only warms each system up."""
    whole, ours = spacy.load("en_core_web_sm"), spacy_gtn_ed.load()
    parser = spacy.load("en_core_web_sm")

    def from_text(nlp: Any, part: list[Doc]) -> Callable[[], Any]:
        return partial(list, nlp.pipe([doc.text for doc in part]))

    def from_parse(component: Any, part: list[Doc]) -> Callable[[], Any]:
        parsed = list(parser.pipe((doc.text for doc in part), disable=["ner"]))
        return partial(list, component.pipe(parsed, batch_size=parser.batch_size))

    with TemporaryDirectory() as scratch:
        systems: dict[str, System] = {
            "sm": partial(from_text, whole),
            "detect": _detect("bundled", gpu_id, Path(scratch)),
            "load": partial(from_text, ours),
            "table": partial(_table, spacy_gtn_ed.load()),
            "incidents": _incidents(gpu_id, Path(scratch)),
            "ner": partial(from_parse, parser.get_pipe("ner")),
            "component": partial(from_parse, ours.get_pipe(FACTORY)),
            "accurate": _detect("accurate", gpu_id, Path(scratch)),
        }
        clock = time.process_time if gpu_id < 0 else time.perf_counter
        for system in systems.values():
            system(docs[:1])()
        words: Counter[str] = Counter()
        seconds: Counter[str] = Counter()
        for part in minibatch_by_words(docs[1:], sum(map(len, docs)) // PARTS):
            for name, system in systems.items():
                own = part[:: ACCURATE_SHARE if name == "accurate" else 1]
                work = system(own)
                started = clock()
                work()
                seconds[name] += clock() - started
                words[name] += sum(map(len, own))
    return {name: round(words[name] / seconds[name]) for name in systems}


def _detect(model: str, gpu_id: int, scratch: Path) -> System:
    """From a file of JSON lines to another."""
    job = Job(_load, model, gpu_id)
    runner = job.runner()

    def prepare(part: list[Doc]) -> Callable[[], Any]:
        sources = list_sources([_write([doc.text for doc in part], scratch)], None, print)
        batches = job.run(runner, sources, Tally(), print)
        return partial(save, batches, scratch / "events.jsonl", job.table(runner))

    return prepare


def _incidents(gpu_id: int, scratch: Path) -> System:
    """From a file of dated articles to a CSV of their joined incidents."""
    job = Job(_load, "bundled", gpu_id, Wanted(incidents=True), date_field="day")
    runner, listing = job.runner(), Listing(job.wanted, separate=False, aggregates=False)

    def work(source: Path) -> None:
        batches = job.run(runner, list_sources([source], None, print), Tally(), print)
        reports = (report_of(result, job.fields) for batch in batches for result in batch)
        with open_store(None, job.fields, print) as store:
            rows = ([row] for row in listing.rows(reports, store))
            save(rows, scratch / "incidents.csv", IncidentTable((), separate=False))

    return lambda part: partial(work, _write([doc.text for doc in part], scratch, day=DAY))


def _table(nlp: Any, part: list[Doc]) -> Callable[[], Any]:
    records = [{"text": doc.text, "day": DAY} for doc in part]
    return partial(spacy_gtn_ed.table, records, nlp, date_field="day", merge=True)


def _write(texts: list[str], folder: Path, **fields: str) -> Path:
    path = folder / "texts.jsonl"
    path.write_text("".join(json.dumps({"text": text} | fields) + "\n" for text in texts))
    return path
