"""Score our parser beside spaCy's pipelines, on GUM's trees, which people made."""

import json
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from spacy.language import Language
from spacy.tokens import Doc

from scripts.parses import TEACHER
from scripts.train_parser import KINDS
from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._loading import load_pipeline, own_parser

from .product_tables import parsers_table
from .saved import RESULTS

# GUM follows Universal Dependencies, and the parsers do not. These arcs are mostly alike in both.
_ALIKE = {"nsubj", "nsubj:pass", "obj", "det", "amod", "nummod", "aux", "aux:pass", "acl:relcl"}

Paragraph = list[list[str]]  # The ten columns of each word.


def main(corpora: Path, news: Path = Path("corpus/news/dev.spacy")) -> None:
    """Names are scored on the news, against the teacher's."""
    paragraphs = list(_paragraphs(corpora / "coreference/gum.tar.xz"))
    parsers = {"ours": own_parser()} | {n: load_pipeline(n) for n in ("en_core_web_sm", TEACHER)}
    texts = [
        line for doc in read_docs(news, parsers["ours"].vocab) for line in doc.text.split("\n")
    ]
    names = {name: _names(nlp, texts) for name, nlp in parsers.items()}
    scores = {name: _on_trees(nlp, paragraphs) for name, nlp in parsers.items()}
    for name in scores.keys() - {TEACHER}:
        both = len(names[name] & names[TEACHER])
        scores[name]["names"] = round(2 * both / (len(names[name]) + len(names[TEACHER])), 4)
    (RESULTS / "parsers.json").write_text(json.dumps(scores, indent=1) + "\n", encoding="utf-8")
    print(parsers_table(scores))


def _paragraphs(path: Path) -> Iterator[Paragraph]:
    """Of every third document."""
    with tarfile.open(path) as archive:
        files = sorted((one for one in archive if one.isfile()), key=lambda one: one.name)
        for file in files[::3]:
            for part in archive.extractfile(file).read().decode().split("# newpar\n")[1:]:
                rows = (line.split("\t") for line in part.splitlines())
                yield [row for row in rows if row[0].isdigit()]


def _on_trees(nlp: Language, paragraphs: list[Paragraph]) -> dict[str, float]:
    """Each parser gets the words, and finds the sentences of each paragraph."""
    counts: Counter[str] = Counter()
    docs = (
        Doc(nlp.vocab, [row[1] for row in rows], ["SpaceAfter=No" not in row[9] for row in rows])
        for rows in paragraphs
    )
    unread = ["ner", "attribute_ruler", "lemmatizer"]
    for rows, doc in zip(paragraphs, nlp.pipe(docs, disable=unread), strict=True):
        for row, token in zip(rows, doc, strict=True):
            head = token.i + int(row[6]) - int(row[0]) if row[6] != "0" else token.i
            is_right, is_alike = token.head.i == head, row[7] in _ALIKE
            if row[3] != "PUNCT":
                counts.update(words=1, heads=is_right, alike=is_alike, shared=is_alike and is_right)
            counts.update(tokens=1, tags=token.tag_ == row[4])
            if token.i:
                gold, found = row[0] == "1", bool(token.is_sent_start)
                counts.update(starts=gold + found, right_starts=2 * (gold and found))
    ratios = {
        "heads": ("heads", "words"),
        "alike": ("shared", "alike"),
        "tags": ("tags", "tokens"),
        "sentences": ("right_starts", "starts"),
    }
    return {name: round(counts[a] / counts[b], 4) for name, (a, b) in ratios.items()}


def _names(nlp: Language, texts: list[str]) -> set[Any]:
    docs = enumerate(nlp.pipe(texts, disable=["attribute_ruler", "lemmatizer"]))
    found = ((i, e.start_char, e.end_char, e.label_) for i, doc in docs for e in doc.ents)
    return {name for name in found if name[-1] in KINDS}


if __name__ == "__main__":
    typer.run(main)
