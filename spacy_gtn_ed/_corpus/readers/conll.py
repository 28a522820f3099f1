"""CoNLL columns: a token a line, with a tag in IOB1, IOB2, BILOU or BIOES."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from string import digits
from typing import NamedTuple

from ..._events import EventMention
from ..._io.bad_records import BadRecord, place
from ..._io.reading import name_of, read_text
from ..foreign import first_bytes
from ..record import Record, Unread, concatenate

_SUFFIXES = (".conll", ".bio", ".iob", ".iob2")
_TAG = re.compile(r"O|([BILUESM])(?:[-_](.+))?")
_COMMENT = re.compile(r"# ?[\w.-]+ ?= |# newdoc")
_QUOTED = re.compile(r'"([^"]|"")+"')  # As a spreadsheet saves a cell.
_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "bio", "iob"}
_NEW_DOCUMENT = "-DOCSTART-"
_BARE_ROWS = (["O"], ["-X-", "_", "O"])

Row = tuple[int, list[str]]  # A line's number and cells.


class Columns(NamedTuple):
    word: int
    tag: int
    tag_is_last: bool  # Then it runs to the line's end, as a label may hold spaces.
    several: bool  # Other columns hold tags too, such as CoNLL-2003's chunks.


def matches(path: Path, files: list[Path]) -> bool:
    return any(map(_looks_like_columns, files))


def _looks_like_columns(file: Path) -> bool:
    start = first_bytes(file, 8192).decode("utf-8-sig", errors="replace")
    return _columns([row for block in _blocks(start) for row in block]) is not None


def sources(path: Path, files: list[Path]) -> Iterator[Unread]:
    for file in files:
        if file == path or name_of(file).endswith(_SUFFIXES) or _looks_like_columns(file):
            try:
                yield from _documents(file)
            except BadRecord as error:
                error.fatal = file.exists()  # All of its documents would be lost.
                yield file, None, error


def _blocks(text: str) -> Iterator[list[Row]]:
    """Yield the runs of lines between blank ones. A document's mark is a run of its own."""
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    rows = ((n, _cells(line)) for n, line in lines if not _COMMENT.match(line))
    for kind, run in groupby(rows, key=lambda row: row[1] and (row[1][0] == _NEW_DOCUMENT,)):
        if kind:
            yield list(run)


def _cells(line: str) -> list[str]:
    line = line.removeprefix("\ufeff").rstrip()
    if "\t" not in line:
        cells = re.findall("[^ ]+", line)
        # The token may itself be a space, which leaves only the columns after it.
        return ["", *cells] if line[:1] == " " and cells in _BARE_ROWS else cells
    cells = [cell.strip() for cell in line.split("\t")]
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _columns(rows: list[Row]) -> Columns | None:
    table = [cells for _, cells in rows if cells[0] != _NEW_DOCUMENT]
    if not table:
        return None
    # An O has no label, whose spaces would add cells.
    width = Counter(map(len, [c for c in table if c[-1] == "O"] or table)).most_common(1)[0][0]

    def tagged(column: int) -> bool:
        tags = [cells for cells in table if len(cells) > column and _TAG.fullmatch(cells[column])]
        return len(tags) > len(table) / 2

    if not (tags := [column for column in islice(range(1, width), 30) if tagged(column)]):
        return None
    # Columns of numbers, or empty ones, may come before the words.
    filled = (
        n
        for n in range(tags[0])
        if any("".join(c[n : n + 1]).strip(digits) for c in table[1:] or table)
    )
    return Columns(next(filled, 0), tags[-1], tags[-1] == width - 1, len(tags) > 1)


def _documents(file: Path) -> Iterator[Unread]:
    if not (blocks := list(_blocks(read_text(file)))):
        return
    if (columns := _columns([row for block in blocks for row in block])) is None:
        raise BadRecord("no column holds tags such as O and B-Attack")
    if _HEADINGS.intersection(map(str.lower, blocks[0][0][1][columns.tag : columns.tag + 1])):
        del blocks[0][0]
    runs = groupby(filter(None, blocks), key=lambda block: block[0][1][0] == _NEW_DOCUMENT)
    documents = [list(run) for is_mark, run in runs if not is_mark]
    # Label Studio writes the mark once, and then a block for each task.
    if not (has_sentences := len(documents) > 1):
        documents = [[block] for document in documents for block in document]
    for document in documents:
        yield file, document[0][0][0], partial(_read, file, document, columns, has_sentences)


def _read(file: Path, blocks: list[list[Row]], columns: Columns, has_sentences: bool) -> Record:
    record = concatenate(_block(file, block, columns, has_sentences) for block in blocks)
    if columns.several:
        record.notes.append(f"several columns of tags: column {columns.tag + 1} is read")
    if not record.triggers:
        record.notes.append("nothing marked: kept as having no events")
    return record


def _block(file: Path, rows: list[Row], columns: Columns, one_sentence: bool) -> Record:
    words: list[str] = []
    spans: list[tuple[int, int, str, int]] = []
    is_open = False
    for number, cells in rows:
        tag = " ".join(cells[columns.tag : None if columns.tag_is_last else columns.tag + 1])
        if not (match := _TAG.fullmatch(tag)):
            raise BadRecord(
                f"expected a tag such as O or B-Attack in column {columns.tag + 1}, "
                f"but the line is {' '.join(cells)[:60]!r}",
                number,
            )
        prefix, label = match[1] or "O", match[2] or ""
        words.append(cells[columns.word])
        if is_open and prefix in "IMLE" and spans[-1][2] == label:
            spans[-1] = (spans[-1][0], len(words), *spans[-1][2:])
        elif prefix != "O":
            spans.append((len(words) - 1, len(words), label, number))
        is_open = prefix in "BIM"
    record = Record.from_tokens(words, one_sentence=one_sentence)
    for start, end, label, number in spans:
        where = place(file, number)
        record.triggers.append(EventMention(*record.at_tokens(start, end), label, where=where))
    return record
