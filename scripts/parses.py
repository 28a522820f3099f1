"""Have a large pipeline parse text and mark its names, for our own parser to learn from."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy
import spacy
import typer
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._io.atomic import atomic_file
from spacy_gtn_ed._layers.inference import FACTORIES, speed_up

TEACHER = "en_core_web_lg"

_ATTRS = ["ORTH", "TAG", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"]
_END = re.compile(r"[.!?…]+[\"'”’)\]]*\s*$")


def main(
    output: Annotated[Path, typer.Argument(help="A folder. It gets the files that it lacks.")],
    sources: Annotated[list[Path], typer.Argument(help="Corpora, or a paragraph on each line.")],
) -> None:
    nlp = spacy.load(TEACHER, exclude=["attribute_ruler", "lemmatizer"])
    for name in FACTORIES:
        speed_up(nlp.get_pipe(name).model)
    output.mkdir(parents=True, exist_ok=True)
    for source in sources:
        if (path := output / f"{source.parent.name}-{source.stem}.spacy").exists():
            continue
        docs = nlp.pipe(map(_with_few_starts, map(nlp.make_doc, _paragraphs(source))))
        with atomic_file(path) as scratch:
            DocBin(_ATTRS, docs=docs).to_disk(scratch)
        print(path, flush=True)


def _paragraphs(source: Path) -> Iterator[str]:
    if source.suffix == ".txt":
        yield from source.read_text("utf-8").splitlines()
        return
    for doc in read_docs(source, Vocab()):
        for line in filter(str.strip, doc.text.splitlines()):
            yield " ".join(line.split())


def _with_few_starts(doc: Doc) -> Doc:
    """The teacher may start a sentence only after a mark that can end one."""
    text = doc.text
    starts = [0 if _END.search(text[max(0, token.idx - 8) : token.idx]) else -1 for token in doc]
    starts[0] = 1
    return doc.from_array(["SENT_START"], numpy.array(starts).astype("uint64"))


if __name__ == "__main__":
    typer.run(main)
