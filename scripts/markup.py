"""Read the sample's documents, and check them against the scheme. See assets/README.md."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spacy_gtn_ed._corpus.markup import NOT_A_MARK, Sentence, read_sentence
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import Mention
from spacy_gtn_ed._io.bad_records import BadRecord, place
from spacy_gtn_ed._io.reading import read_text

from .scheme import FAMILY_OF, ROLES, STATUSES

_HEADER = re.compile(r"#\s+([\w.-]+)\s+(nw|bn|bc|cts|wl|un)")
_ARGUMENT = re.compile(r"(\w+)\s*=\s*(.+?)(?:@([1-9]\d{0,5}))?")


class Document(NamedTuple):
    id: str
    genre: str
    sentences: list[Sentence]


def read_documents(*folders: Path) -> list[Document]:
    documents: dict[str, Document] = {}
    for folder in folders:
        if not (paths := sorted(folder.glob("*.txt"))):
            raise InputError(f"{folder} holds no .txt file.")
        for where, document in (found for path in paths for found in _read_file(path)):
            if documents.setdefault(document.id, document) is not document:
                raise InputError(f"{where}: the id {document.id} is taken.")
    if not documents:
        raise InputError(f"{folders[0]} holds no document.")
    # Among whole events, a bare mark would be learned as having no arguments.
    events = [e for d in documents.values() for sentence in d.sentences for e in sentence.events]
    if (bare := [event for event in events if not event.status]) and len(bare) < len(events):
        where, example = bare[0].where, f"{bare[0].quoted}: actual"
        raise InputError(f"{where}: a mark lacks its indented line, such as {example!r}.")
    return list(documents.values())


def _read_file(path: Path) -> Iterator[tuple[str, Document]]:
    try:
        lines = read_text(path).split("\n")
    except BadRecord as error:
        raise InputError(f"{place(path, error.line)}: {error}.") from None
    current = None
    for number, raw in enumerate(lines, 1):
        line, where = raw.strip(), place(path, number)
        if not line:
            continue
        if header := _HEADER.fullmatch(line):
            yield where, (current := Document(header[1], header[2], []))
        elif line.startswith("# ") or current is None:
            raise InputError(f"{where}: a document starts with a line like '# story-001 nw'.")
        elif raw[0].isspace() and current.sentences:
            _describe_next_event(current.sentences[-1], line, where)
        else:
            current.sentences.append(_read_sentence(line, where))


def _read_sentence(line: str, where: str) -> Sentence:
    sentence = read_sentence(line, where)
    if odd := [event.label for event in sentence.events if event.label not in FAMILY_OF]:
        raise InputError(f"{where}: {odd[0]!r} is not one of the {len(FAMILY_OF)} types.")
    if re.search(r"[\[\]|]", sentence.text):
        raise InputError(f"{where}: {NOT_A_MARK}.")
    return sentence


def _describe_next_event(sentence: Sentence, line: str, where: str) -> None:
    text, events = sentence
    if (i := sum(event.status is not None for event in events)) == len(events):
        raise InputError(f"{where}: an indented line describes a mark, and none is left above it.")
    head, *fields = map(str.strip, line.split("|"))
    trigger, _, status = map(str.strip, head.rpartition(":"))
    if trigger != events[i].quoted:
        raise InputError(f"{where}: the line for the next mark starts '{events[i].quoted}:'.")
    if status not in STATUSES:
        raise InputError(f"{where}: {status!r} is not a status: {', '.join(STATUSES)}.")
    arguments = {read_argument(text, field, where) for field in fields}
    events[i] = replace(events[i], status=status, arguments=tuple(sorted(arguments)))


def read_argument(text: str, field: str, where: str) -> Mention:
    if not (match := _ARGUMENT.fullmatch(field)):
        raise InputError(f"{where}: {field!r} is not an argument like 'place=Lyon'.")
    role, words, nth = match.groups()
    if role not in ROLES:
        raise InputError(f"{where}: {role!r} is not a role: {', '.join(ROLES)}.")
    found = list(re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", text))
    if len(found) < int(nth or 1):
        raise InputError(f"{where}: the sentence has {words!r} as whole words {len(found)} times.")
    if len(found) > 1 and not nth:
        raise InputError(f"{where}: {words!r} occurs {len(found)} times. Choose with @1 or @2.")
    return Mention(*found[int(nth or 1) - 1].span(), role)
