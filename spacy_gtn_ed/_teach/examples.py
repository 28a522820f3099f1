"""The user's examples: marked-up lines as people type them, or any corpus."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from .._corpus.convert import check
from .._corpus.markup import MARK, Sentence, read_sentence
from .._corpus.parsing import parse
from .._corpus.reading import read_records
from .._corpus.recognising import json_files, recognise
from .._corpus.report import Report
from .._errors import InputError
from .._events import EventMention
from .._io.bad_records import BadRecord, check_text, place, printable
from .._io.reading import list_files, name_of, read_text
from .._io.text.cleaning import Cleaned

Note = Callable[[str], None]

MOST_EXAMPLES, MOST_COUNTER_EXAMPLES = 100, 500

_MOST_CHARACTERS = 10_000
_COMMENT = re.compile(r"#(\s|$)")
_DETAILS = re.compile(r"\s+(.+?)\s*: \w+( \|.*)?\s*")  # As under a sentence of assets/.
_BRACKETS = re.compile(r"\[([^\[\]]*)\]")


def read_path(path: Path, parser: Language, note: Note) -> list[Sentence]:
    files = list_files(path) if path.is_dir() else [path]
    if not _is_markup(path, files):
        return list(_from_corpus(path, parser, note))
    lines = []
    for file in files:
        try:
            lines += [(place(file, n), x) for n, x in enumerate(read_text(file).split("\n"), 1)]
        except BadRecord as error:
            error.report(place(file, error.line))
    return read_lines(lines, note)


def _is_markup(path: Path, files: list[Path]) -> bool:
    texts = [
        file for file in files if re.search(r"\.(txt|text|md|csv|tsv)$|^[^.]*$", name_of(file))
    ]
    if not path.exists() or texts != files or any(json_files(Path(), files)):
        return False
    try:
        recognise(path, files)
    except InputError:
        return True
    return any(MARK.search(file.read_text("utf-8", "replace")) for file in files)


def read_lines(lines: Iterable[tuple[str, str]], note: Note) -> list[Sentence]:
    """Each line comes with its place, for messages."""
    found: list[tuple[str, Sentence]] = []
    for where, raw in lines:
        above = [event.quoted for event in found[-1][1].events] if found else []
        if (details := _DETAILS.fullmatch(raw)) and details[1] in above:
            continue
        try:
            if len(raw) > _MOST_CHARACTERS:
                raise BadRecord("the line is too long. Give one sentence on each line")
            check_text(raw)
        except BadRecord as error:
            error.report(where)
        line = Cleaned(raw).text.replace("\n", " ")
        if line and not _COMMENT.match(raw.strip("\ufeff \t")):
            found.append((where, read_sentence(line, where)))
    labels = {event.label for _, sentence in found for event in sentence.events}
    for where, sentence in found:
        _check_for_lost_marks(sentence, labels, where, note)
    return [sentence for _, sentence in found]


def _check_for_lost_marks(sentence: Sentence, labels: set[str], where: str, note: Note) -> None:
    """A mistyped mark would teach the opposite of what was meant."""
    for label in map(re.escape, labels):
        slip = rf"\w\|{label}\b|\[[^\[\]]*\w\s*[^\w\s\[\]]\s*{label}\s*\]|\]\s*[(\[|]{label}\b"
        if lost := re.search(slip, sentence.text, re.IGNORECASE):
            raise InputError(printable(f"{where}: {lost[0]!r} is no mark. Write [words|Type]."))
    if labels and not sentence.events and (lost := _BRACKETS.search(sentence.text)):
        note(f"{where}: {lost[0]} names no type, so the line counts as a counter-example.")


def _from_corpus(path: Path, parser: Language, note: Note) -> Iterator[Sentence]:
    records = read_records(path, report := Report())
    check({path: records}, report, max_dropped=100)
    if report.dropped:
        note(f"Left out {len(report.dropped):,} triggers, such as {report.dropped[0]}")
    for record, doc in zip(records, parse(records, parser), strict=True):
        for sentence in doc.sents:
            first, last = sentence.start_char, sentence.end_char
            inside = [e for e in record.triggers if e.start < last and first < e.end]
            if all(first <= e.start and e.end <= last for e in inside) and sentence.text.strip():
                moved = [EventMention(e.start - first, e.end - first, e.label) for e in inside]
                yield Sentence(sentence.text, moved)


def with_labels_of(known: Iterable[str], sentences: list[Sentence]) -> list[Sentence]:
    """Spell each type one way: as the model does, if it has the type, or else as at first."""
    known = list(known)
    endings = Counter(label.rpartition(":")[2].casefold() for label in known)
    spelling = {
        e: label for label in known if endings[e := label.rpartition(":")[2].casefold()] == 1
    }
    spelling |= {label.casefold(): label for label in known}

    def respelt(event: EventMention) -> EventMention:
        if event.label.casefold() == "all" or not event.label.isprintable():
            where = f"{event.where}: " if event.where else ""
            raise InputError(printable(f"{where}a type cannot be named {event.label!r}."))
        return replace(event, label=spelling.setdefault(event.label.casefold(), event.label))

    return [Sentence(text, sorted({*map(respelt, events)})) for text, events in sentences]


def chosen(sentences: list[Sentence], note: Note) -> list[Sentence]:
    """Each sentence once, with all its marks. Of a large corpus, a sample that suits each type."""
    marks: dict[str, set[EventMention]] = {}
    for text, events in sentences:
        marks.setdefault(text, set()).update(events)
    counts: Counter[str | None] = Counter()
    kept = set()
    for text in random.Random(0).sample(sorted(marks), len(marks)):
        labels: list[str | None] = [event.label for event in marks[text]]
        most = MOST_EXAMPLES if labels else MOST_COUNTER_EXAMPLES
        if any(counts[label] < most for label in labels or [None]):
            counts.update(labels or [None])
            kept.add(text)
    if len(kept) < len(marks):
        note(
            f"Used {len(kept):,} of {len(marks):,} sentences. With this many, `gtn-ed train` "
            "makes a better detector."
        )
    return [Sentence(text, sorted(events)) for text, events in marks.items() if text in kept]
