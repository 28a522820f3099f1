"""Read a source as a stream of records."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from io import TextIOWrapper
from itertools import chain
from typing import IO, Any

from ..._corpus.foreign import binary_kind, marked_kind
from ..._corpus.unzipping import unzipped
from ..._errors import InputError
from ..._io.bad_records import BadRecord, place, printable
from ..._io.json_values import decode, is_one_document, json_values, values_in
from ..._io.reading import MAX_FILE_BYTES, TOO_LARGE, dangling, name_of, opened
from ..records import MAX_CHARACTERS, InputRecord
from .binary_tables import parquet_rows, workbook_rows
from .csv_header import NoColumn
from .csv_rows import csv_rows
from .fields import Fields
from .sniffing import sniffed
from .sources import STDIN, Format, Source, list_sources
from .values import as_record, from_doc, unwrapped

# A record's number and its value: the fields, a Doc, or a `BadRecord` if later ones may be good.
Items = Iterator[tuple[int | None, Any]]
Report = Callable[[str], None]

_TOO_LONG = f"it is over the limit of {MAX_CHARACTERS:,} characters for one record"
_BY_LINE = ". --format lines makes each line a record"
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_UNITS: dict[Format | None, str] = {
    Format.docbin: "Doc",
    Format.excel: "row",
    Format.parquet: "row",
}


def read(
    source: Source,
    fields: Fields = Fields(),  # noqa: B008  (It is immutable.)
    skip: Report | None = None,
    note: Report = lambda message: None,
) -> Iterator[InputRecord]:
    """A bad record goes to `skip` as a message, or else raises. `note` hears what is left out."""
    if source.is_zip and not source.is_dangling:
        for member in _members(source, note):
            yield from read(member, fields, skip, note)
        return
    unit = _UNITS.get(source.format, "line")
    previous, count = "", 0
    try:
        for sheet, number, item in _parts(source, fields.text, note):
            name = ":".join(str(part) for part in (source.name, sheet, number) if part)
            shown = f"{source.shown}, sheet {sheet!r}" if sheet else source.shown
            for value in unwrapped(item, fields):
                previous, count = name, count + 1 if name == previous else 1
                # One line of JSON may hold many records.
                in_id, in_place = (f"#{count}", f", record {count}") if count > 1 else ("", "")
                where = place(shown, number, unit) + in_place
                try:
                    yield as_record(value, name + in_id, where, fields)
                except BadRecord as error:
                    where = place(shown, error.line, unit) if error.line else where
                    error.report(where, skip, "--skip-bad skips bad records.")
    except BadRecord as error:  # The rest of the file is lost too, which is never skipped.
        error.report(place(source.shown, error.line, unit))


def _members(source: Source, note: Report) -> Iterator[Source]:
    """A zip file is read as the folder that it holds."""
    with unzipped(source.path) as folder:

        def within(message: str) -> str:
            return printable(message.replace(str(folder), source.shown))

        try:
            members = list_sources([folder], source.format, lambda message: note(within(message)))
        except InputError as error:
            raise InputError(within(str(error))) from None
        for member in members:
            shown = f"{source.shown}/{member.name}"
            if member.is_zip:
                raise InputError(printable(f"{shown} is a zip file in another. Unpack that first."))
            yield member._replace(name=f"{source.name}/{member.name}", packed_as=shown)


def _parts(source: Source, text_field: str, note: Report) -> Iterator[tuple[str, int | None, Any]]:
    """The items, each after the name of its sheet, if it has one."""
    if source.format in _UNITS and source.is_stream:
        raise BadRecord(f"--format {source.format} cannot be streamed. Name a file")
    if source.format == Format.excel and not source.is_dangling:
        with opened(source.path) as file:
            yield from workbook_rows(
                file, text_field, lambda sheet: note(f"Left out {sheet} in {source.shown}.")
            )
    else:
        yield from (("", *item) for item in _items(source, text_field))


def _items(source: Source, text_field: str) -> Items:
    if source.is_dangling:
        yield None, dangling(source.path)
    elif source.format == Format.docbin:
        yield from _docs(source)
    elif source.format == Format.parquet:
        with opened(source.path) as file:
            yield from enumerate(parquet_rows(file, text_field), 1)
    elif (
        source.format == Format.jsonl
        and name_of(source.path).endswith(".json")
        and not source.is_stream
    ):
        yield from json_values(source.path)  # Most likely one array, which cannot be streamed.
    else:
        # Python aborts at exit if a thread still waits on `sys.stdin` itself.
        with (
            open(sys.stdin.fileno(), "rb", closefd=False)
            if source.path == STDIN
            else opened(source.path)
        ) as file:
            yield from _text_items(source, file, text_field)


def _text_items(source: Source, file: Any, text_field: str) -> Items:
    format, ahead = source.format, file.peek(4096)  # It takes only what a stream has ready.
    if kind := marked_kind(ahead):
        kind = kind if source.is_stream else binary_kind(source.path) or kind
        cause = (
            f"it is {kind.partition(',')[0]}. Give a file of text, HTML, JSON, CSV, Excel, Parquet "
            "or zip, with its usual extension"
        )
        # A table or an archive holds any number of records, and a document one.
        yield None, BadRecord(cause, fatal=bool(re.search("archive|table|Excel|database", kind)))
        return
    as_given = _lines(file)
    head = _head(as_given) if format in (None, Format.jsonl) else []
    start, as_given = "".join(head), chain(head, as_given)
    if format is None:
        seen = max(start, ahead.decode("utf-8-sig", "replace"), key=len)
        format = sniffed(source, seen, text_field)
    lines = map(_with_line_feed, as_given)
    if format == Format.csv:
        try:
            yield from csv_rows(
                (_checked(line, n) for n, line in enumerate(as_given, 1)), text_field
            )
        except NoColumn as error:
            hint = "" if source.format else ". If it is no table, give --format text or lines"
            raise BadRecord(f"{error}{hint}") from None
    elif format == Format.text:
        try:
            yield None, {text_field: _joined(lines, MAX_CHARACTERS, _TOO_LONG + _BY_LINE)}
        except BadRecord as error:
            yield None, error
    elif format == Format.jsonl and is_one_document("".join(map(_with_line_feed, head))):
        yield from values_in(_joined(lines, MAX_FILE_BYTES, TOO_LARGE))
    else:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    line = _checked(line).removesuffix("\n")
                    yield (
                        number,
                        decode(line, number) if format == Format.jsonl else {text_field: line},
                    )
                except BadRecord as error:
                    yield number, error


def _head(lines: Iterator[str]) -> list[str]:
    """Read no more than tells JSON from prose, since a stream may wait after any line."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip("[{ \t\r\n"):
            break
    return head


def _lines(raw: IO[bytes]) -> Iterator[str]:
    """Bytes that are not UTF-8 become surrogates, so that an error can name their line."""
    file = TextIOWrapper(raw, "utf-8-sig", "surrogateescape", newline="")
    for number, line in enumerate(iter(lambda: file.readline(MAX_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_CHARACTERS:
            raise BadRecord(_TOO_LONG, number)
        yield line


def _with_line_feed(line: str) -> str:
    return line.replace("\r\n", "\n").replace("\r", "\n")


def _checked(line: str, number: int | None = None) -> str:
    if found := _NOT_TEXT.search(line):
        byte = ord(found[0]) & 0xFF
        if not byte:
            raise BadRecord("it holds a NUL byte. Remove those, or save UTF-16 as UTF-8", number)
        raise BadRecord(f"it is not UTF-8 text (byte {byte:#04x}). Save it as UTF-8", number)
    return line


def _joined(lines: Iterable[str], limit: int, too_long: str) -> str:
    kept, size = [], 0
    for number, line in enumerate(lines, 1):
        kept.append(_checked(line, number))
        if (size := size + len(line)) > limit:
            raise BadRecord(too_long)
    return "".join(kept)


def _docs(source: Source) -> Items:
    from spacy.vocab import Vocab

    from ..._corpus.store import read_docs

    # A vocabulary of the file's own is freed with it.
    for number, doc in enumerate(read_docs(source.path, Vocab()), 1):
        yield number, from_doc(doc)
