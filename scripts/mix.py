"""Cut corpora into passages, and mix them into the training corpus of a shipped model."""

import random
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_gtn_ed._corpus.examples import create_reader
from spacy_gtn_ed._events import EVENTS, get_events, set_events
from spacy_gtn_ed._io.atomic import atomic_file


def main(
    output: Path,
    corpora: Annotated[
        list[str], typer.Argument(help="Files or folders. PATH*2 counts twice, and PATH*0.5 half.")
    ],
    again: Annotated[
        list[Path] | None, typer.Option(help="Also add this corpus's passages that hold events.")
    ] = None,
    capitals: Annotated[float, typer.Option(help="The share to write IN CAPITALS.")] = 0.0,
    title_case: Annotated[float, typer.Option(help="The share to write In Title Case.")] = 0.0,
    passage_length: Annotated[int, typer.Option(help="In tokens. 1 gives sentences.")] = 1,
) -> None:
    nlp, chance = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"]), random.Random(0)
    read = cache(partial(passages, nlp, passage_length))
    docs: list[Doc] = []
    for path, _, times in (corpus.partition("*") for corpus in corpora):
        whole, share = divmod(float(times or 1), 1)
        found = read(Path(path))
        docs += found * int(whole) + chance.sample(found, round(share * len(found)))
    docs += [doc for path in again or () for doc in read(path) if doc.spans[EVENTS]]
    cases, shares = [str.upper, title, None], [capitals, title_case, 1 - capitals - title_case]
    for i, case in enumerate(chance.choices(cases, shares, k=len(docs))):
        if case and len(text := case(docs[i].text)) == len(docs[i].text):
            docs[i] = reworded(nlp, docs[i], text)
    unparsed = [doc for doc in docs if not doc.has_annotation("DEP")]
    list(nlp.pipe(unparsed))
    with atomic_file(output) as path:
        DocBin(docs=docs).to_disk(path)
    print(f"{len(docs):,} passages and {sum(map(len, docs)):,} tokens in {output}")


def passages(nlp: Language, length: int, path: Path) -> list[Doc]:
    files = sorted(path.glob("*.spacy")) if path.is_dir() else [path]
    examples = (eg for file in files for eg in create_reader(file, passage_length=length)(nlp))
    return [example.reference for example in examples if not example.text.isspace()]


def title(text: str) -> str:
    """Unlike `str.title`, it leaves "NATO" and "Lee's" whole."""
    return " ".join(word[:1].upper() + word[1:] for word in text.split(" "))


def reworded(nlp: Language, doc: Doc, text: str) -> Doc:
    """The Doc's tokens and events, spelt as in a text of the same length, and with no parse."""
    words = [text[token.idx : token.idx + len(token)] for token in doc]
    made = Doc(nlp.vocab, words, [bool(token.whitespace_) for token in doc])
    set_events(made, get_events(doc, EVENTS), EVENTS, scored=False)
    return made


if __name__ == "__main__":
    typer.run(main)
