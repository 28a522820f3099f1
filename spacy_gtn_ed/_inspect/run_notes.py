"""What `gtn-ed train` checks in its corpora, and what it says that the dev score does not."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .._corpus.store import Origin, get_origin, read_docs
from .._errors import InputError
from .._io.reading import read_lines
from .._pipe.component import FACTORY
from .._shipped.catalogue import PROBE
from .problems import leaks, read_split

FEW_TRIGGERS = 100  # With this many, an F1 of 70 is good to about 8 points either way.

_MOST_DOCUMENTS = 200


def shared_origin(*corpora: Path) -> Origin | None:
    """Return the first corpus's origin, having checked that one parser made them all."""
    origins = []
    for path in corpora:
        if (first := next(read_docs(path, Vocab()), None)) is None:
            raise InputError(f"{path} holds no documents.")
        origins.append(get_origin(first))
    parsers = sorted({origin.parser for origin in origins if origin})
    if len(parsers) > 1:
        raise InputError(
            f"The corpora were parsed by {' and '.join(parsers)}. Convert both with one --parser."
        )
    return origins[0]


def mismatches(origin: Origin | None, parser: str, version: str, gold_ents: bool) -> Iterator[str]:
    """Say where raw text will reach the detector in another form than its training data did."""
    if origin and (Path(origin.parser).name, origin.parser_version) != (Path(parser).name, version):
        used = f"{origin.parser} {origin.parser_version}"
        yield f"the parse of {used}, and raw text will get that of {parser} {version}"
    if origin and origin.given_parse:
        yield "the input file's own parse, and raw text will get the parser's"
    if gold_ents:
        yield "gold entities, and raw text will get the parser's"


def doubts_about_dev(train_path: Path, dev_path: Path) -> Iterator[str]:
    try:
        train, dev = read_split(train_path, "train"), read_split(dev_path, "dev")
    except InputError:  # The triggers are under another key, or training will say what is wrong.
        return
    if 0 < (count := dev.counts["triggers"]) < FEW_TRIGGERS:
        yield (
            f"Dev has too few triggers ({count}) for its score to mean much. Give it "
            f"{FEW_TRIGGERS} or more. To add a type from a few sentences, use `gtn-ed teach`."
        )
    for problem in leaks(train, dev):
        yield f"{problem.summary}. The dev score may be too high. `gtn-ed inspect` lists them."


def survival(nlp: Language, new: Any, dev_path: Path) -> str:
    """Say how many of the bundled model's triggers the detector `new`, in `nlp`, still finds."""
    old = spacy.blank("en").add_pipe(FACTORY)
    texts = {"sample news": list(nlp.pipe(line for _, line in read_lines(PROBE)))}
    texts["dev"] = list(islice(read_docs(dev_path, nlp.vocab), _MOST_DOCUMENTS))
    shares, is_harmed = [], False
    for title, docs in texts.items():
        before = _triggers(old, docs)
        kept = len(before & _triggers(new, docs))
        shares.append(f"{kept:,} of {len(before):,} in {title}")
        is_harmed |= kept < 0.8 * len(before)
    advice = " To add types and lose none, use `gtn-ed teach`." if is_harmed else ""
    return f"Of the bundled model's events, it keeps {', and '.join(shares)}.{advice}"


def _triggers(detector: Any, docs: list[Doc]) -> set[tuple]:
    return {(i, event) for i, events in enumerate(detector.predictor()(docs)) for event in events}
