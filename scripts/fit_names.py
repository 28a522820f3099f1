"""Fit the ranker of `gtn_event_names` to the parses of `load()`, and put it in the package."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
import typer
from spacy.tokens import Doc

import spacy_gtn_ed
from spacy_gtn_ed._events import Range, get_events
from spacy_gtn_ed._shipped.catalogue import NAMING
from spacy_gtn_ed._steps.cleaning import SOURCE
from spacy_gtn_ed._steps.names.component import roles_of
from spacy_gtn_ed._steps.names.finding import SEX_OF, NamedText
from spacy_gtn_ed._steps.names.ranking import Ranker
from spacy_gtn_ed._steps.order import AFTER

from . import ranking
from .coreference import (
    Labelled,
    is_right,
    read_contrasts,
    read_gap_development,
    read_gum,
    read_news,
)

_PRECISION = {"he": 0.95, "other": 0.9, "person": 0.92}  # What each kind's threshold is to give.
_IMPORTANCE = {"news": 1.0, "contrasts": 2.0, "gum": 1.0, "gap": 0.3}
_ROUNDS, _FOLDS, _PENALTY = 3, 5, 1.0

Weights = dict[str, float]


class Parsed(NamedTuple):
    source: str
    id: str
    doc: Doc
    names: dict[Range, list[str]]  # In the offsets of the clean text.


class Case(NamedTuple):
    text: Parsed
    token: int
    known: list[str]
    clues: list[list[str]]  # For each candidate, as are the next two.
    names: list[str | None]
    right: list[bool]


def main(corpora: Path) -> None:
    """The test parts of the stories and of GUM are not read."""
    nlp = spacy_gtn_ed.load()
    nlp.select_pipes(disable=AFTER[1:])
    sources = {
        "news": read_news(corpora),
        "contrasts": read_contrasts(),
        "gum": read_gum(corpora),
        "gap": read_gap_development(corpora),
    }
    texts = []
    for source, found in sources.items():
        labelled = [one for one in found if one.part != "test"]
        docs = nlp.pipe(one.text for one in labelled)
        texts += [parsed(source, one, doc) for one, doc in zip(labelled, docs, strict=True)]
    saved = json.dumps(fit_model(texts), indent=0, sort_keys=True)
    (NAMING / "weights.json").write_text(saved + "\n", encoding="utf-8", newline="\n")


def parsed(source: str, labelled: Labelled, doc: Doc) -> Parsed:
    """Of GUM, which is not news, only the pronouns that have a sex are learned from."""
    find = doc.user_data[SOURCE].cleaned.find
    names = {
        find(start, end): found
        for (start, end), found in labelled.names.items()
        if source != "gum" or labelled.text[start:end].lower() in SEX_OF
    }
    return Parsed(source, labelled.id, doc, names)


def fit_model(texts: list[Parsed]) -> dict[str, dict]:
    """Some clues depend on earlier choices, so each round reads with the last round's weights."""
    weights: dict[str, Weights] = {kind: {} for kind in _PRECISION}
    for _ in range(_ROUNDS):
        cases: dict[str, list[Case]] = {kind: [] for kind in weights}
        for text in texts:
            for kind, case in _cases(text, weights):
                cases[kind].append(case)
        weights = {kind: _fit(cases[kind]) for kind in weights}
    thresholds = {kind: _threshold(cases[kind], _PRECISION[kind]) for kind in weights}
    return {"weights": weights, "thresholds": thresholds}


def _cases(text: Parsed, weights: dict[str, Weights]) -> Iterator[tuple[str, Case]]:
    """Where no candidate has the right name, the right choice is one that has none."""
    article = NamedText(
        text.doc, {place: set() for place in text.names} | roles_of(get_events(text.doc))
    )
    labels = {article.head_at[place]: names for place, names in text.names.items()}
    for choice in Ranker(article, weights).choices():
        if (known := labels.get(choice.token)) is not None:
            names = [bearer.name for bearer, _ in choice.candidates]
            right = [bool(name and is_right(name, known)) for name in names]
            if any(right) or text.source != "gap":
                right = right if any(right) else [name is None for name in names]
                clues = [clues for _, clues in choice.candidates]
                yield choice.kind, Case(text, choice.token, known, clues, names, right)


def _fit(cases: list[Case]) -> Weights:
    return ranking.fit(
        [ranking.Case(c.text.id, c.clues, c.right, _IMPORTANCE[c.text.source]) for c in cases],
        _PENALTY,
    )


def held_out(cases: list[Case]) -> Iterator[tuple[float, Case, int]]:
    """Each case's best candidate and its probability, by weights that never saw its text."""
    for fold in range(_FOLDS):
        held = [zlib.adler32(case.text.id.encode()) % _FOLDS == fold for case in cases]
        weights = _fit([case for case, out in zip(cases, held, strict=True) if not out])
        for case in (case for case, out in zip(cases, held, strict=True) if out):
            scores = [sum(weights.get(clue, 0.0) for clue in clues) for clues in case.clues]
            probability, best = torch.tensor(scores).softmax(0).max(0)
            yield float(probability), case, int(best)


def _threshold(cases: list[Case], precision: float) -> float:
    """The lowest at which the names given are right that often. GAP's are unusually hard."""
    given = [
        (probability, case.right[best])
        for probability, case, best in held_out(cases)
        if case.names[best] and case.text.source != "gap"
    ]
    for threshold in (n / 100 for n in range(50, 96)):
        answers = [right for probability, right in given if probability >= threshold]
        if sum(answers) >= precision * len(answers):
            break
    return threshold


if __name__ == "__main__":
    typer.run(main)
