"""Write the sample news in ACE 2005's layout, with lists of its train, dev and test parts."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import typer

from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import Mention
from spacy_gtn_ed._io.atomic import atomic_folder

from .markup import Document, read_documents
from .scheme import FAMILY_OF, part_of

_ATTRIBUTES = {
    None: "",
    "actual": ' POLARITY="Positive" GENERICITY="Specific" MODALITY="Asserted"',
    "negated": ' POLARITY="Negative"',
    "future": ' TENSE="Future"',
    "uncertain": ' MODALITY="Other"',
    "generic": ' GENERICITY="Generic"',
}


def as_ace(document: Document) -> tuple[str, str]:
    """Return the .sgm and .apf.xml files. Offsets skip the tags, and count escapes in full."""
    source = f"<DOC>\n<DOCID> {document.id} </DOCID>\n<BODY>\n<TEXT>\n"
    offset = len(re.sub("<[^>]*>", "", source))
    elements: list[str] = []
    for text, events in document.sentences:
        for event in events:
            name = f"{document.id}-EV{len(elements) + 1}"
            # The sample has no entities for an argument to refer to, so it has its extent alone.
            arguments = "".join(
                f'<event_mention_argument ROLE="{argument.label}">'
                f"<extent>{_charseq(argument, text, offset)}</extent></event_mention_argument>"
                for argument in event.arguments or ()
            )
            elements.append(
                f'<event ID="{name}" TYPE="{FAMILY_OF[event.label]}" SUBTYPE="{event.label}"'
                f'{_ATTRIBUTES[event.status]}><event_mention ID="{name}-1">'
                f"<anchor>{_charseq(event, text, offset)}</anchor>{arguments}"
                "</event_mention></event>\n"
            )
        source += (paragraph := escape(text) + "\n\n")
        offset += len(paragraph)
    annotations = (
        f'<?xml version="1.0"?>\n<source_file URI="{document.id}.sgm" ENCODING="UTF-8">\n'
        f'<document DOCID="{document.id}">\n{"".join(elements)}</document>\n</source_file>\n'
    )
    return source + "</TEXT>\n</BODY>\n</DOC>\n", annotations


def _charseq(mention: Mention, text: str, offset: int) -> str:
    start, words = offset + len(escape(text[: mention.start])), text[mention.start : mention.end]
    last = start + len(escape(words)) - 1
    return f'<charseq START="{start}" END="{last}">{escape(words)}</charseq>'


def files_of(documents: list[Document]) -> Iterator[tuple[str, str]]:
    for document in documents:
        stem = f"data/English/{document.genre}/timex2norm/{document.id}"
        yield from zip((f"{stem}.sgm", f"{stem}.apf.xml"), as_ace(document), strict=True)
    yield "split.csv", "".join(f"{part_of(document.id)},{document.id}\n" for document in documents)


def main(markup: list[Path], output: Path) -> None:
    try:
        if output.is_dir() and any(output.iterdir()) and not (output / "split.csv").exists():
            raise InputError(f"{output} holds files that this script did not write.")
        documents = read_documents(*markup)
    except InputError as error:
        raise SystemExit(f"Error: {error}") from error
    with atomic_folder(output) as folder:
        for name, text in files_of(documents):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    print(f"Wrote {len(documents)} documents to {output}.")


if __name__ == "__main__":
    typer.run(main)
