"""Cut corpora into passages, and mix them into the training corpus of a shipped model."""

import random
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from spacy_gtn_ed._corpus.examples import create_reader
from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._events import EVENTS, get_events, set_details
from spacy_gtn_ed._io.atomic import atomic_file
from spacy_gtn_ed._loading import own_parser
from spacy_gtn_ed._pipe.targets import BY_SCORE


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
    own_parse: Annotated[float, typer.Option(help="The share for our own parser to parse.")] = 0.0,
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
    for_ours, for_spacys = [], []
    for i, case in enumerate(chance.choices(cases, shares, k=len(docs))):
        text, is_ours = docs[i].text, chance.random() < own_parse
        respelt = case(text) if case and len(case(text)) == len(text) else text
        if is_ours or respelt != text:
            docs[i] = reworded(nlp, docs[i], respelt)
            (for_ours if is_ours else for_spacys).append(docs[i])
    list(nlp.pipe(for_spacys))
    list(own_parser().pipe(for_ours))
    with atomic_file(output) as path:
        DocBin(docs=docs).to_disk(path)
    print(f"{len(docs):,} passages and {sum(map(len, docs)):,} tokens in {output}")


def passages(nlp: Language, length: int, path: Path) -> list[Doc]:
    """A folder holds a teacher's passages, whose events are learned by their scores."""
    if not path.is_dir():
        examples = create_reader(path, passage_length=length)(nlp)
        return [example.reference for example in examples if not example.text.isspace()]
    docs = [doc for file in sorted(path.glob("*.spacy")) for doc in read_docs(file, nlp.vocab)]
    for doc in docs:
        doc.spans[EVENTS].attrs[BY_SCORE] = True
    return docs


def title(text: str) -> str:
    """Unlike `str.title`, it leaves "NATO" and "Lee's" whole."""
    return " ".join(word[:1].upper() + word[1:] for word in text.split(" "))


def reworded(nlp: Language, doc: Doc, text: str) -> Doc:
    """The Doc with no parse but its sentence starts, spelt as in a text of the same length."""
    words = [text[token.idx : token.idx + len(token)] for token in doc]
    made = Doc(nlp.vocab, words, [bool(token.whitespace_) for token in doc])
    made.spans[EVENTS] = [Span(made, s.start, s.end, s.label) for s in doc.spans[EVENTS]]
    made.spans[EVENTS].attrs = doc.spans[EVENTS].attrs
    set_details(made, get_events(doc), EVENTS)
    is_start = doc.to_array("SENT_START") == 1
    made.from_array(["SENT_START"], is_start.astype("uint64"))
    return made


if __name__ == "__main__":
    typer.run(main)
