"""`gtn-ed evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .._errors import InputError
from .._events import get_events
from .._io.atomic import write_text
from .._io.overwriting import refuse_overwrite
from .._io.pipelines import parts_of
from .._loading import is_shipped, load_detector, load_pipeline
from ._gpu import select_gpu

# These get the bundled model. Any other pipeline may write spans without declaring it.
_STOCK = {f"en_core_web_{size}" for size in ("sm", "md", "lg", "trf")}


def evaluate(
    pipeline: Annotated[str, Argument(help="bundled, accurate, a folder or a package.")],
    corpus: Annotated[Path, Argument(help="A .spacy file that `gtn-ed convert` wrote.")],
    json_path: Annotated[
        Path | None, Option("--json", metavar="FILE", help="Save the scores as JSON.")
    ] = None,
    html_path: Annotated[
        Path | None, Option("--html", metavar="FILE", help="Save a page of the errors in context.")
    ] = None,
    compare: Annotated[
        str | None,
        Option(metavar="PIPELINE", help="A second pipeline. The page shows where the two differ."),
    ] = None,
    corpus_parse: Annotated[
        bool, Option("--corpus-parse", help="Start from the corpus's tokens and parse.")
    ] = False,
    gold_entities: Annotated[
        bool, Option("--gold-entities", help="As --corpus-parse, with the corpus's gold entities.")
    ] = False,
    spans_key: Annotated[
        str | None,
        Option(metavar="KEY", help="The predictions' key in doc.spans, if not the detector's."),
    ] = None,
    gpu_id: Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")] = -1,
) -> None:
    """Score a pipeline's events against a corpus, from raw text by default."""
    outputs = [path for path in (json_path, html_path) if path]
    _check_outputs(outputs)
    refuse_overwrite(outputs, [corpus, *parts_of(pipeline, compare)])

    from .._corpus.store import read_gold
    from .._display.terminal import say
    from .._scoring.error_page import error_page
    from .._scoring.predicting import Start, find_events
    from .._scoring.scores import DETAIL_MEASURES, TASKS, difference, score_events
    from .._scoring.tables import print_scores

    docs = read_gold(corpus)
    gold = [get_events(doc) for doc in docs]
    select_gpu(gpu_id)
    names = [pipeline] if compare is None else [pipeline, compare]
    loaded = [
        load_detector(name) if name in _STOCK or is_shipped(name) else load_pipeline(name)
        for name in names
    ]
    source: Start = (
        "gold_entities" if gold_entities else "corpus_parse" if corpus_parse else "raw_text"
    )
    found = [
        find_events(nlp, name, docs, source, spans_key)
        for nlp, name in zip(loaded, names, strict=True)
    ]
    report: dict[str, Any] = {"pipeline": pipeline, "corpus": str(corpus), "input": source}
    scores = [score_events(events, gold, given) for events, given in found]
    report |= scores[0]
    if compare is not None:
        a, b = found
        report["compared"] = {"pipeline": compare, **scores[1]}
        report["difference"] = difference(a.end_to_end, b.end_to_end, gold, TASKS)
        report["detail_difference"] = {
            "end_to_end": difference(a.end_to_end, b.end_to_end, gold, DETAIL_MEASURES),
            "gold_triggers": difference(a.gold_triggers, b.gold_triggers, gold, DETAIL_MEASURES),
        }

    # A closed pipe must not cost the files, nor a full disk the table.
    try:
        if json_path:
            write_text(json_path, json.dumps(report, indent=2) + "\n")
        if html_path:
            write_text(html_path, error_page(report, docs, [events for events, _ in found]))
    finally:
        print_scores(report)
    for path in outputs:
        say(f"Saved {path}")


def _check_outputs(outputs: list[Path]) -> None:
    """Refuse now what would otherwise fail, or destroy something, after a long run."""
    taken: set[Path] = set()
    for path in outputs:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if path.resolve() in taken or path.suffix.lower() == ".spacy":
            raise InputError(f"{path} names a corpus or the other output. Choose another file.")
        taken.add(path.resolve())
