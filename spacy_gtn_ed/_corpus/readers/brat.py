"""brat standoff: `x.txt` with `x.ann`, or with BioNLP's `x.a1` and `x.a2`."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..._events import EventMention, Mention
from ..._io.bad_records import BadRecord, place
from ..._io.reading import read_bytes, read_text
from ..record import NotLabelled, Record, Unread
from ._pairs import FileGroup, documents_at
from ._status import ACTUAL, Attribute, status_of, tells_status

_ANNOTATIONS = (".ann", ".a1", ".a2")
_SUFFIXES = (".txt", *_ANNOTATIONS)
_RANGE = r"[0-9]{1,12} +[0-9]{1,12}"
_SPAN = re.compile(rf"(T\S*)\s+(\S+)\s+({_RANGE}(?:; ?{_RANGE})*)\s(.*)", re.DOTALL)
_EVENT = re.compile(r"(E\S*)\s+(\S+):(\S+)(.*)", re.DOTALL)
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)(.*)", re.DOTALL)
_IGNORED = re.compile(r"([RAMN#]\S*|\*|#)\s|#")  # Relations, equivalences, links and notes.
_OWN_NUMBER = re.compile(r"(a|arg)?[0-9]+", re.IGNORECASE)  # PropBank's roles are numbers.


class _Event(NamedTuple):
    name: str
    label: str
    trigger: str
    arguments: list[str]  # Each is ROLE:NAME.
    line: int
    file: Path


@dataclass
class _Annotation:
    spans: dict[str, EventMention] = field(default_factory=dict)
    events: list[_Event] = field(default_factory=list)
    attributes: dict[str, list[Attribute]] = field(default_factory=dict)  # By what has them.
    has_relations: bool = False

    def attributes_of(self, *names: str) -> list[Attribute]:
        return [attribute for name in names for attribute in self.attributes.get(name, ())]

    def statuses(self, has_events: bool) -> list[str | None]:
        """One for each trigger. An attribute of an entity says nothing about an event."""
        if has_events:
            return [status_of(self.attributes_of(e.name, e.trigger)) for e in self.events]
        return [status_of(self.attributes_of(name)) for name in self.spans]


def matches(path: Path, files: list[Path]) -> bool:
    return any(set(found.files) != {".txt"} for found in documents_at(path, files, _SUFFIXES))


def sources(path: Path, files: list[Path]) -> Iterator[Unread]:
    documents = documents_at(path, files, _SUFFIXES)
    # Whether `T` lines are triggers, and whether status is marked, are facts about the whole
    # corpus: one document may simply have no events, or only actual ones.
    event_types: set[str] = set()
    annotations = []
    for document in documents:
        with suppress(BadRecord):  # It is raised again when the document is read.
            lines = (_EVENT.match(line) for _, _, line in _lines(document))
            event_types.update(match[2] for match in lines if match)
            annotations.append(_annotation(document))
    has_events = bool(event_types) or any(".a2" in document.files for document in documents)
    marked = {status for found in annotations for status in found.statuses(has_events) if status}
    spellings = (status for status in marked if status.lower() == ACTUAL)
    unmarked = min(spellings, default=ACTUAL) if marked else None
    for document in documents:
        file = document.files.get(".ann") or next(iter(document.files.values()))
        yield file, None, partial(_read, document, event_types if has_events else None, unmarked)


def _lines(document: FileGroup) -> Iterator[tuple[Path, int, str]]:
    for suffix in (".ann",) if ".ann" in document.files else _ANNOTATIONS:
        if file := document.files.get(suffix):
            content = read_text(file, keep_line_ends=True)
            # The quoted text may hold a CR, so that ends a line only in a file with no LF.
            for number, line in enumerate(content.split("\n" if "\n" in content else "\r"), 1):
                if line.strip():
                    yield file, number, line.lstrip().removesuffix("\r")


def _annotation(document: FileGroup) -> _Annotation:
    found = _Annotation()
    for file, number, line in _lines(document):
        if match := _SPAN.fullmatch(line):
            if match[1] in found.spans:
                raise BadRecord(f"{match[1]} is defined twice", number, file)
            pieces = (piece.split() for piece in match[3].split(";"))
            ranges = tuple((int(start), int(end)) for start, end in pieces)
            span = EventMention(*ranges[0], match[2], None, match[4], place(file, number), ranges)
            found.spans[match[1]] = span
        elif match := _EVENT.match(line):
            name, label, trigger, arguments = match.groups()
            found.events.append(_Event(name, label, trigger, arguments.split(), number, file))
        elif match := _ATTRIBUTE.match(line):
            found.attributes.setdefault(match[2], []).append((match[1], match[3].strip()))
        elif _IGNORED.match(line):
            found.has_relations |= line[0] == "R"
        else:
            expected = "E1<TAB>TYPE:T1" if line[0] == "E" else "T1<TAB>TYPE START END<TAB>TEXT"
            raise BadRecord(
                f"expected a line like {expected}, but found {line[:60]!r}", number, file
            )
    return found


def _read(document: FileGroup, event_types: set[str] | None, unmarked: str | None) -> Record:
    if not {".ann", ".a2"} & set(document.files):
        raise NotLabelled("no .ann or .a2 file")
    if (text_file := document.files.get(".txt")) is None:
        raise BadRecord(f"there is no {document.id}.txt beside it")
    record = Record(read_text(text_file), id=document.id, counted_elsewhere=True)
    if read_bytes(text_file, first=3) == codecs.BOM_UTF8:
        record.shifts = (-1,)

    found = _annotation(document)
    if not found.spans:
        record.notes.append("nothing marked: kept as having no events")
    if found.has_relations:
        record.notes.append("R lines not read: arguments come from E lines")
    names = {name for attributes in found.attributes.values() for name, _ in attributes}
    record.notes += sorted(f"attribute not read: {n[:60]}" for n in names if not tells_status(n))
    if event_types is None:
        record.notes.append("every T line read as a trigger, since the input has no E line")
        triggers = list(found.spans.values())
    else:
        triggers = list(_events(found, record))
        named = {event.trigger for event in found.events}
        record.entities = [
            span
            for name, span in found.spans.items()
            if name not in named and span.label not in event_types
        ]
    for trigger, status in zip(triggers, found.statuses(event_types is not None), strict=True):
        marked = status and status.lower() != ACTUAL
        record.triggers.append(replace(trigger, status=status if marked else unmarked))
    return record


def _events(found: _Annotation, record: Record) -> Iterator[EventMention]:
    spans = dict(found.spans)
    for event in found.events:
        if event.trigger not in found.spans:
            cause = f"the event's trigger, {event.trigger[:60]}, is not defined"
            raise BadRecord(cause, event.line, event.file)
        spans[event.name] = found.spans[event.trigger]  # As an argument, an event is its trigger.
    for event in found.events:
        pairs = [argument.rpartition(":")[::2] for argument in event.arguments]
        roles = {role for role, _ in pairs}
        arguments: list[Mention] = []
        for role, name in pairs:
            if name in spans:
                arguments.append(replace(spans[name], label=_unnumbered(role, roles)))
            else:
                record.lost_arguments.append("it names no T or E line")
        yield replace(spans[event.trigger], label=event.label, arguments=tuple(arguments))


def _unnumbered(role: str, roles: set[str]) -> str:
    """brat numbers the repeats of a role: Theme, Theme2."""
    bare = role.rstrip("0123456789")
    return role if _OWN_NUMBER.fullmatch(role) and bare not in roles else bare
