"""Read a source as a stream of records."""

import re
import reprlib
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import TextIOWrapper
from itertools import chain
from typing import TYPE_CHECKING, Any

from ..._io.bad_records import BadRecord, check_text, place
from ..._io.json_values import decode, is_one_document, json_values, values_in
from ..._io.reading import MAX_FILE_BYTES, TOO_LARGE, dangling, name_of, opened
from ..records import MAX_CHARACTERS, InputRecord
from .csv_rows import csv_rows
from .sources import STDIN, Format, Source

if TYPE_CHECKING:
    from spacy.tokens import Doc

# A record's number and its value: the fields, a Doc, or a `BadRecord` if later ones may be good.
Items = Iterator[tuple[int | None, Any]]

_TOO_LONG = f"it is over the limit of {MAX_CHARACTERS:,} characters for one record"
_BY_LINE = ". --format lines makes each line a record"
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*("|\]\s*$)')


def read(
    source: Source, text_field: str = "text", skip: Callable[[str], None] | None = None
) -> Iterator[InputRecord]:
    """A bad record goes to `skip` as a message, or else raises."""
    unit = "Doc" if source.format == Format.docbin else "line"
    where = partial(place, source.shown, unit=unit)
    try:
        for number, value in _items(source, text_field):
            name = source.name if number is None else f"{source.name}:{number}"
            try:
                yield as_record(value, name, where(number), text_field)
            except BadRecord as error:
                error.report(where(error.line or number), skip, "--skip-bad skips bad records.")
    except BadRecord as error:  # The rest of the file is lost too, which is never skipped.
        error.report(where(error.line))


def as_record(value: Any, name: str | int, where: str, text_field: str) -> InputRecord:
    if isinstance(value, BadRecord):
        raise value
    if isinstance(value, InputRecord):
        return value._replace(fields={"id": name} | value.fields, where=where)
    if not isinstance(value, dict):
        raise BadRecord(f"a record should be a JSON object, but is {reprlib.repr(value)}")
    if text_field not in value:
        raise BadRecord(
            f"there is no field {text_field!r} among {reprlib.repr(list(value))}. "
            "Name the text's field with --text-field"
        )
    if not isinstance(text := value[text_field], str):
        found = "null" if text is None else reprlib.repr(text)
        raise BadRecord(f"{text_field!r} should be a string, but is {found}")
    check_text(text)
    spare = "input_text"
    while spare in value and spare != text_field:
        spare = f"input_{spare}"
    names = {"text": spare} | {text_field: "text"}
    fields: dict[Any, Any] = {"id": None}
    fields |= {names.get(key, key): item for key, item in value.items()}
    return InputRecord(fields | {"id": name} if fields["id"] in (None, "") else fields, where)


def _items(source: Source, text_field: str) -> Items:
    format = source.format
    if source.is_dangling:
        yield None, dangling(source.path)
        return
    if format == Format.docbin:
        yield from _docs(source)
        return
    if format == Format.jsonl and name_of(source.path).endswith(".json") and not source.is_stream:
        yield from json_values(source.path)  # Most likely one array, which cannot be streamed.
        return
    lines = _lines(source, keep_line_ends=format == Format.csv)
    head = _head(lines) if format in (None, Format.jsonl) else []
    start, lines = "".join(head), chain(head, lines)
    if format is None:
        plain = Format.lines if source.is_stream else Format.text
        format = Format.jsonl if _JSON_START.match(start) else plain
    if format == Format.csv:
        yield from csv_rows(lines, text_field)
    elif format == Format.text:
        try:
            yield None, {text_field: _joined(lines, MAX_CHARACTERS, _TOO_LONG + _BY_LINE)}
        except BadRecord as error:
            yield None, error
    elif format == Format.jsonl and is_one_document(start):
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
        if line.strip("[{ \t\n"):
            break
    return head


def _lines(source: Source, *, keep_line_ends: bool) -> Iterator[str]:
    """Bytes that are not UTF-8 become surrogates, so that an error can name their line."""
    # Python aborts at exit if a thread still waits on `sys.stdin` itself.
    is_stdin, newline = source.path == STDIN, "" if keep_line_ends else None
    with open(sys.stdin.fileno(), "rb", closefd=False) if is_stdin else opened(source.path) as raw:
        file = TextIOWrapper(raw, "utf-8-sig", "surrogateescape", newline)
        for number, line in enumerate(iter(lambda: file.readline(MAX_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_CHARACTERS:
                raise BadRecord(_TOO_LONG, number)
            yield _checked(line, number) if keep_line_ends else line


def _checked(line: str, number: int | None = None) -> str:
    if found := _NOT_TEXT.search(line):
        byte = ord(found[0]) & 0xFF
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

    if source.path == STDIN:
        raise BadRecord("a DocBin cannot be streamed. Name its file")
    # A vocabulary of the file's own is freed with it.
    for number, doc in enumerate(read_docs(source.path, Vocab()), 1):
        yield number, from_doc(doc)


def from_doc(doc: "Doc") -> InputRecord:
    from ..._corpus.store import get_origin

    fields = {"id": origin.id} if (origin := get_origin(doc)) else {}
    if isinstance(saved := doc.user_data.get("record"), dict):
        fields |= saved
    return InputRecord(fields | {"text": doc.text}, "", doc)
